/* OpenCL's buffers and images, and the kernels that are given them. */
#include "offload/watch/opencl.h"

#ifdef WITH_OPENCL
#include <string.h>

static struct event event_in(cl_context context)
{
    cl_device_id devices[64];

    return INFO(clGetContextInfo, context, CL_CONTEXT_DEVICES, devices)
               ? opencl_event_on(devices[0])
               : (struct event){.flags = FLAG_OPENCL};
}

/* A buffer that starts as a copy of the host's data is an upload, and the call's time is that. */
static cl_mem add_buffer(cl_mem handle, cl_context context, cl_mem_flags flags, const void *host,
                         uint64_t start)
{
    uint64_t now = watch_now();
    size_t bytes = 0;

    if (!handle || !opencl_enter())
        return handle;

    struct buffer *buffer = object_add(BUFFERS, handle, sizeof *buffer);
    struct queued_work work = {.event = event_in(context)};
    bool is_hosts = flags & (CL_MEM_ALLOC_HOST_PTR | CL_MEM_USE_HOST_PTR);
    bool is_copy = flags & CL_MEM_COPY_HOST_PTR;

    (void)INFO(clGetMemObjectInfo, handle, CL_MEM_SIZE, bytes);
    if (buffer)
        *buffer =
            (struct buffer){1, is_hosts ? bytes : 0,
                            flags & CL_MEM_ALLOC_HOST_PTR && !(work.event.flags & FLAG_SHARED),
                            .is_on_card = !is_hosts && !(work.event.flags & FLAG_SHARED)};
    if (flags & CL_MEM_USE_HOST_PTR && !(work.event.flags & FLAG_SHARED))
        watch_unseen(UNSEEN_MAPPED);
    work.event.site = site_in_script();
    work.event.bytes = bytes;
    watch_emit(&(struct event){EVENT_ALLOCATE, .flags = FLAG_OPENCL | (is_hosts ? FLAG_PINNED : 0),
                               .count = 1, .site = work.event.site, .bytes = bytes,
                               .address = (uintptr_t)handle, .start = is_copy ? now : start,
                               .end = now});
    if (is_copy && !(buffer && buffer->is_pinned)) {
        queued_describe(&work, opencl_on_host(host, true), (struct copy_side){0});
        work.event.start = start;
        work.event.end = now;
        content_compare(&work.event, work.content);
        watch_count(&work.event);
    }
    watch_leave();
    return handle;
}

STAND_IN(cl_mem, clCreateBuffer, cl_context context, cl_mem_flags flags, size_t bytes, void *host,
         cl_int *error)
{
    FIND_REAL(clCreateBuffer);
    uint64_t start = watch_now();

    return add_buffer(real(context, flags, bytes, host, error), context, flags, host, start);
}

STAND_IN(cl_mem, clCreateBufferWithProperties, cl_context context, const cl_ulong *properties,
         cl_mem_flags flags, size_t bytes, void *host, cl_int *error)
{
    FIND_REAL(clCreateBufferWithProperties);
    uint64_t start = watch_now();

    return add_buffer(real(context, properties, flags, bytes, host, error), context, flags, host,
                      start);
}

STAND_IN(cl_mem, clCreateImage, cl_context context, cl_mem_flags flags,
         const cl_image_format *format, const cl_image_desc *shape, void *host, cl_int *error)
{
    FIND_REAL(clCreateImage);
    uint64_t start = watch_now();
    cl_mem image = real(context, flags, format, shape, host, error);

    return image && !shape->buffer ? add_buffer(image, context, flags, host, start) : image;
}

STAND_IN(cl_mem, clCreateImage2D, cl_context context, cl_mem_flags flags,
         const cl_image_format *format, size_t width, size_t height, size_t row, void *host,
         cl_int *error)
{
    FIND_REAL(clCreateImage2D);
    uint64_t start = watch_now();

    return add_buffer(real(context, flags, format, width, height, row, host, error), context, flags,
                      host, start);
}

STAND_IN(cl_mem, clCreateImage3D, cl_context context, cl_mem_flags flags,
         const cl_image_format *format, size_t width, size_t height, size_t depth, size_t row,
         size_t slice, void *host, cl_int *error)
{
    FIND_REAL(clCreateImage3D);
    uint64_t start = watch_now();

    return add_buffer(real(context, flags, format, width, height, depth, row, slice, host, error),
                      context, flags, host, start);
}

/* It keeps its parent alive. */
STAND_IN(cl_mem, clCreateSubBuffer, cl_mem whole, cl_mem_flags flags, cl_buffer_create_type type,
         const void *region, cl_int *error)
{
    FIND_REAL(clCreateSubBuffer);
    cl_mem handle = real(whole, flags, type, region, error);

    if (!handle || !opencl_enter())
        return handle;

    struct buffer *parent = object_find(BUFFERS, whole);
    struct buffer *part = parent ? object_add(BUFFERS, handle, sizeof *part) : NULL;
    if (part) {
        *part = (struct buffer){1, .is_pinned = parent->is_pinned, .is_on_card = parent->is_on_card,
                                .parent = whole};
        parent->references++;
    }
    watch_leave();
    return handle;
}

STAND_IN(cl_int, clRetainMemObject, cl_mem handle)
{
    FIND_REAL(clRetainMemObject);

    if (opencl_enter()) {
        struct buffer *buffer = object_find(BUFFERS, handle);

        if (buffer)
            buffer->references++;
        watch_leave();
    }
    return real(handle);
}

/* It is told of first, since another thread may get the handle as soon as it is free. */
STAND_IN(cl_int, clReleaseMemObject, cl_mem handle)
{
    FIND_REAL(clReleaseMemObject);

    if (opencl_enter()) {
        struct buffer *buffer = NULL;

        for (cl_mem part = handle;
             (buffer = object_find(BUFFERS, part)) && --buffer->references == 0;) {
            cl_mem parent = buffer->parent;

            object_remove(BUFFERS, part);
            watch_emit(&(struct event){EVENT_FREE, .address = (uintptr_t)part});
            part = parent;
        }
        watch_leave();
    }
    return real(handle);
}

STAND_IN(cl_int, clSetKernelArg, cl_kernel kernel, cl_uint index, size_t bytes, const void *value)
{
    FIND_REAL(clSetKernelArg);
    cl_int error = real(kernel, index, bytes, value);
    cl_mem handle = NULL;

    if (error || !opencl_enter())
        return error;
    if (value && bytes == sizeof(cl_mem))
        memcpy((void *)&handle, value, bytes);

    const struct buffer *buffer = object_find(BUFFERS, handle);
    kernel_set_argument(kernel, index, buffer ? buffer->host_bytes : 0);
    watch_leave();
    return error;
}

STAND_IN(cl_int, clReleaseKernel, cl_kernel kernel)
{
    FIND_REAL(clReleaseKernel);
    kernel_forget(kernel);
    return real(kernel);
}

STAND_IN(void *, clSVMAlloc, cl_context context, cl_svm_mem_flags flags, size_t bytes,
         cl_uint alignment)
{
    FIND_REAL(clSVMAlloc);
    watch_unseen(UNSEEN_MANAGED);
    return real(context, flags, bytes, alignment);
}

#endif
