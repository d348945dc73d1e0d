/* Linked before OpenCL's loader, this makes PoCL's device pass for a card with its own memory. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    __typeof__(clGetDeviceInfo) *real = (__typeof__(real))dlsym(RTLD_NEXT, "clGetDeviceInfo");
    cl_int error = real(device, param_name, param_value_size, param_value, param_value_size_ret);

    if (!error && param_value && param_name == CL_DEVICE_HOST_UNIFIED_MEMORY)
        *(cl_bool *)param_value = CL_FALSE;
    return error;
}
