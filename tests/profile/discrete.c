/* Linked before OpenCL's loader, this makes PoCL's device pass for a card with its own memory. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t room, void *value,
                       size_t *bytes)
{
    __typeof__(clGetDeviceInfo) *real = (__typeof__(real))dlsym(RTLD_NEXT, "clGetDeviceInfo");
    cl_int error = real(device, what, room, value, bytes);

    if (!error && value && what == CL_DEVICE_HOST_UNIFIED_MEMORY)
        *(cl_bool *)value = CL_FALSE;
    return error;
}
