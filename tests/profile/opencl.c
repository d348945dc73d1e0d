/* Usage: opencl CASE. An OpenCL program. */
#include "cases.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <time.h>

#define SIZE ((size_t)16 << 20)
#define NO_EVENTS 0, NULL, NULL

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_mem buffer;
static char host[SIZE];

static cl_mem create(cl_mem_flags flags, size_t bytes, void *data)
{
    cl_int error = 0;
    cl_mem made = clCreateBuffer(context, flags, bytes, data, &error);

    MUST(error);
    return made;
}

static void shapes(void)
{
    const size_t origin[] = {0, 0, 0};
    const size_t region[] = {100, 30, 1};
    cl_event event = NULL;
    cl_uint references = 0;
    cl_mem other = create(CL_MEM_COPY_HOST_PTR, 5000, host);

    MUST(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 1000, host, 0, NULL, &event));
    MUST(clEnqueueReadBufferRect(queue, buffer, 1, origin, origin, region, 0, 0, 0, 0, host,
                                 NO_EVENTS));
    MUST(clEnqueueCopyBuffer(queue, buffer, other, 0, 0, 4000, NO_EVENTS));
    MUST(clEnqueueReadBuffer(queue, buffer, CL_TRUE, SIZE, 1, host, NO_EVENTS) == CL_SUCCESS);
    MUST(clFinish(queue) || clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, 4, &references, NULL));
    MUST(references == 0 || clReleaseEvent(event) || clReleaseMemObject(other));
}

static void step_through(cl_mem data, int fetches)
{
    const char *source = "kernel void add(global int *data) { data[get_global_id(0)]++; }";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    size_t count = SIZE / sizeof(int);

    MUST(clBuildProgram(program, 1, &device, "", NULL, NULL));

    cl_kernel add = clCreateKernel(program, "add", NULL);
    MUST(clSetKernelArg(add, 0, sizeof(cl_mem), (void *)&data));
    for (int step = 0; step < 20; step++) {
        MUST(clEnqueueNDRangeKernel(queue, add, 1, NULL, &count, NULL, NO_EVENTS));
        if (fetches) {
            MUST(clEnqueueReadBuffer(queue, data, CL_FALSE, 0, SIZE, host, NO_EVENTS) ||
                 clFinish(queue));
            MUST(clEnqueueWriteBuffer(queue, data, CL_FALSE, 0, SIZE, host, NO_EVENTS));
        }
    }
    MUST(clFinish(queue));
}

static void round_trip(void)
{
    step_through(buffer, 1);
}

static void zero_copy(void)
{
    step_through(create(CL_MEM_USE_HOST_PTR, SIZE, host), 0);
}

static void resend(void)
{
    for (int step = 0; step < 20; step++)
        MUST(clReleaseMemObject(create(CL_MEM_COPY_HOST_PTR, SIZE, host)));
}

/* It learns by asking that a download has come, and changes it before it next waits. */
static void polls(void)
{
    for (int step = 1; step <= 5; step++) {
        cl_event event = NULL;

        MUST(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, SIZE, host, 0, NULL, &event) ||
             clFlush(queue));
        for (cl_int state = CL_QUEUED; state > CL_COMPLETE;)
            MUST(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state,
                                NULL));
        memset(host, step, SIZE);
        MUST(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 8, &(cl_ulong){0}, NULL) ==
             CL_SUCCESS);
        MUST(clFinish(queue) || clReleaseEvent(event));
        MUST(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, SIZE, host, NO_EVENTS));
    }
}

static void parts(void)
{
    for (int step = 0; step < 3; step++) {
        cl_mem whole = create(CL_MEM_READ_WRITE, SIZE, NULL);

        MUST(!clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 8},
                                NULL));
        MUST(clReleaseMemObject(whole));
    }
}

static void map_once(cl_mem data, cl_map_flags flags, size_t bytes)
{
    void *mapped = clEnqueueMapBuffer(queue, data, CL_TRUE, flags, 4096, bytes, NO_EVENTS, NULL);

    MUST(!mapped || clEnqueueUnmapMemObject(queue, data, mapped, NO_EVENTS));
}

static void maps(void)
{
    map_once(buffer, CL_MAP_READ, 8000000);
    map_once(buffer, CL_MAP_WRITE, 200000);
    map_once(buffer, CL_MAP_WRITE_INVALIDATE_REGION, 4030000);
}

static void maps_host(void)
{
    map_once(create(CL_MEM_ALLOC_HOST_PTR, SIZE, NULL), CL_MAP_READ | CL_MAP_WRITE, 100000);
}

static void small(void)
{
    for (size_t at = 0; at < 10000; at++)
        MUST(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, at, 1, host + at, NO_EVENTS));
}

static double seconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {{"shapes", shapes},       {"round-trip", round_trip},
                                             {"zero-copy", zero_copy}, {"resend", resend},
                                             {"small", small},         {"polls", polls},
                                             {"parts", parts},         {"maps", maps},
                                             {"maps-host", maps_host}, {0}};
    cl_platform_id platform = NULL;

    MUST(argc != 2 || clGetPlatformIDs(1, &platform, NULL) ||
         clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    buffer = create(CL_MEM_READ_WRITE, SIZE, NULL);

    double start = seconds();
    run_case(cases, argv[1]);
    MUST(clFinish(queue));
    fprintf(stderr, "seconds %g\n", seconds() - start);
    return clReleaseMemObject(buffer) || clReleaseCommandQueue(queue);
}
