/* What the two files for OpenCL share. */
#ifndef APERTEST_OFFLOAD_WATCH_OPENCL_H
#define APERTEST_OFFLOAD_WATCH_OPENCL_H

#include "config.h"
#include "offload/watch/queued.h"

#ifdef WITH_OPENCL
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>

/* The loader's own functions, for our use. */
#define OPENCL_HELPERS(X)                                                                          \
    X(clGetCommandQueueInfo)                                                                       \
    X(clGetContextInfo)                                                                            \
    X(clGetDeviceInfo)                                                                             \
    X(clGetEventInfo)                                                                              \
    X(clGetEventProfilingInfo)                                                                     \
    X(clGetImageInfo)                                                                              \
    X(clGetMemObjectInfo)                                                                          \
    X(clReleaseEvent)                                                                              \
    X(clRetainEvent)

#define OPENCL_HELPER(name) _Atomic(void *)(name);
extern struct opencl_helpers {
    OPENCL_HELPERS(OPENCL_HELPER)
} opencl;

/* True if it succeeds. */
#define ASK(name, ...) (opencl.name && ((__typeof__(name) *)opencl.name)(__VA_ARGS__) == CL_SUCCESS)
#define INFO(name, object, what, value) ASK(name, object, what, sizeof(value), &(value), NULL)

#define EVENTS cl_uint wait_count, const cl_event *waits, cl_event *event

struct buffer {
    uint64_t references;
    size_t host_bytes; /* if it may lie in host memory */
    bool is_pinned;
    bool is_on_card;
    cl_mem parent; /* of a sub-buffer */
};

/* watch_enter(), once the helpers have been found. The other two need the lock. */
bool opencl_enter(void);

/* An event with the device's number and flags. */
struct event opencl_event_on(cl_device_id device);
struct copy_side opencl_on_host(const void *address, bool is_contiguous);
#endif

#endif
