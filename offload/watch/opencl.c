/* OpenCL. Queues are made to keep times, and each command gets an event from which to read them. */
#include "offload/watch/opencl.h"

#ifdef WITH_OPENCL
#include <stdio.h>
#include <string.h>

#define DEVICE_PCI_BUS_INFO 0x410F
#define MOST_PROPERTIES 32

/* From before the program's call until after it. */
struct command {
    struct queued_work work;
    cl_event own;
    cl_event *event;
    bool is_watched;
};

struct opencl_helpers opencl;

#define FIND_HELPER(name) symbol_next(&opencl.name, #name, NULL);

bool opencl_enter(void)
{
    static atomic_bool has_looked;

    if (!has_looked) {
        OPENCL_HELPERS(FIND_HELPER)
        has_looked = true;
    }
    return watch_enter();
}

struct event opencl_event_on(cl_device_id device)
{
    struct event *known = object_find(DEVICES, device);
    char name[128] = "";
    char pci[PCI_ROOM] = "";
    cl_uint address[4];
    cl_bool is_unified = false;
    cl_ulong bytes = 0;

    if (known || !(known = object_add(DEVICES, device, sizeof *known)))
        return known ? *known : (struct event){.flags = FLAG_OPENCL};
    (void)INFO(clGetDeviceInfo, device, CL_DEVICE_HOST_UNIFIED_MEMORY, is_unified);
    *known = (struct event){.device = queued_new_device(),
                            .flags = FLAG_OPENCL | (is_unified ? FLAG_SHARED : 0)};
    if (INFO(clGetDeviceInfo, device, DEVICE_PCI_BUS_INFO, address))
        snprintf(pci, sizeof pci, PCI_FORMAT, address[0], address[1], address[2], address[3]);
    if (INFO(clGetDeviceInfo, device, CL_DEVICE_NAME, name) &&
        INFO(clGetDeviceInfo, device, CL_DEVICE_GLOBAL_MEM_SIZE, bytes))
        watch_emit_device((struct event){.flags = known->flags, .bytes = bytes}, pci, name);
    watch_seen(UNSEEN_OPENCL);
    return *known;
}

/* The device's clock is matched to ours by when the command was queued. */
static bool read_times(struct queued_work *work, bool is_last)
{
    cl_int state = CL_QUEUED;
    cl_ulong queued = 0;
    cl_ulong start = 0;
    cl_ulong end = 0;
    bool is_done = !work->signal ||
                   !INFO(clGetEventInfo, work->signal, CL_EVENT_COMMAND_EXECUTION_STATUS, state) ||
                   state <= CL_COMPLETE;

    if (state == CL_COMPLETE &&
        INFO(clGetEventProfilingInfo, work->signal, CL_PROFILING_COMMAND_QUEUED, queued) &&
        INFO(clGetEventProfilingInfo, work->signal, CL_PROFILING_COMMAND_START, start) &&
        INFO(clGetEventProfilingInfo, work->signal, CL_PROFILING_COMMAND_END, end) &&
        start <= end) {
        work->event.end = size_min(work->called + (end - size_min(queued, start)), watch_now());
        work->event.start = work->event.end - size_min(end - start, work->event.end - work->called);
        /* A call that waits lasts as long as the copy, with the host's own part in it. */
        if (work->follows_all && work->event.kind <= EVENT_DOWNLOAD)
            work->event.end = size_max(work->event.end, work->returned);
    }

    if (is_done && !work->event.start)
        watch_unseen(UNSEEN_LIST_TIME);
    if (work->signal && (is_done || is_last))
        (void)ASK(clReleaseEvent, work->signal);
    return is_done;
}

/*
 * Returns where the runtime is to put the command's event. A light copy is not timed, since keeping
 * times costs more than it does.
 */
static cl_event *begin(struct command *command, cl_command_queue queue, cl_event *theirs,
                       bool is_light)
{
    *command = (struct command){.work = {.queue = queue, .read_times = read_times}};
    if (!opencl_enter())
        return theirs;
    watch_leave();
    command->work.called = watch_now();
    command->is_watched = true;
    command->event = is_light ? NULL : theirs ? theirs : &command->own;
    return is_light ? theirs : command->event;
}

/* Takes the lock if the command is to be told of. */
static bool end(struct command *command, cl_int error)
{
    cl_device_id device = NULL;

    command->work.returned = watch_now();
    if (error || !command->is_watched || !opencl_enter())
        return false;
    command->work.signal = command->event ? *command->event : NULL;
    if (command->event && !command->own)
        (void)ASK(clRetainEvent, *command->event);
    if (ASK(clGetCommandQueueInfo, (cl_command_queue)command->work.queue, CL_QUEUE_DEVICE,
            sizeof(cl_device_id), &device, NULL))
        command->work.event = opencl_event_on(device);
    return true;
}

struct copy_side opencl_on_host(const void *address, bool is_contiguous)
{
    return (struct copy_side){is_contiguous ? address : NULL, true,
                              .is_pinned = range_find(PINNED_MEMORY, address, 1) != NULL};
}

/* A handle and an offset stand for an address on the device. */
static struct copy_side in_buffer(cl_mem buffer, size_t offset)
{
    return (struct copy_side){.address = as_pointer(mix(0, (uintptr_t)buffer) + offset)};
}

static void add_copy(struct command *command, struct copy_side source, struct copy_side target,
                     size_t bytes, bool has_waited)
{
    command->work.event.bytes = bytes;
    command->work.event.site = site_in_script();
    command->work.follows_all = has_waited;
    queued_describe(&command->work, source, target);
    if (!command->event && command->work.event.kind == EVENT_DOWNLOAD)
        command->work.content.host = NULL;
    queued_add(command->work);
    if (has_waited)
        queued_poll();
    watch_leave();
}

static size_t volume_of(const size_t *region, cl_mem image)
{
    size_t element = 1;

    if (image && !INFO(clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE, element))
        watch_unseen(UNSEEN_IMAGES);
    return element * region[0] * region[1] * region[2];
}

/* The body of a stand-in that queues a command. `then` is run with the lock, and must leave it. */
#define ENQUEUE(name, is_light, then, ...)                                                         \
    {                                                                                              \
        FIND_REAL(name);                                                                           \
        struct command command;                                                                    \
        cl_int error =                                                                             \
            real(queue, __VA_ARGS__, wait_count, waits, begin(&command, queue, event, is_light));  \
        if (end(&command, error))                                                                  \
            (then);                                                                                \
        return error;                                                                              \
    }
#define IS_LIGHT (!blocks && bytes <= SMALL_COPY_BYTES)
#define UP(offset, is_contiguous, bytes)                                                           \
    add_copy(&command, opencl_on_host(host, is_contiguous), in_buffer(buffer, offset), bytes,      \
             blocks)
#define DOWN(offset, is_contiguous, bytes)                                                         \
    add_copy(&command, in_buffer(buffer, offset), opencl_on_host(host, is_contiguous), bytes,      \
             blocks)

#define LINEAR cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes
#define RECTANGLE                                                                                  \
    cl_command_queue queue, cl_mem buffer, cl_bool blocks, const size_t *origin,                   \
        const size_t *host_origin, const size_t *region, size_t row, size_t slice,                 \
        size_t host_row, size_t host_slice
#define IMAGE                                                                                      \
    cl_command_queue queue, cl_mem buffer, cl_bool blocks, const size_t *origin,                   \
        const size_t *region, size_t row, size_t slice

/* A copy from or to a buffer in pinned memory crosses the link. */
static struct copy_side side_of(cl_mem handle, size_t offset)
{
    const struct buffer *buffer = object_find(BUFFERS, handle);

    return buffer && buffer->is_pinned ? (struct copy_side){.is_host = true, .is_pinned = true}
                                       : in_buffer(handle, offset);
}

static void add_kernel(struct command *command, cl_kernel kernel)
{
    command->work.event = kernel_event(kernel, command->work.event.flags);
    queued_add(command->work);
    watch_leave();
}

/* clang-format off */
STAND_IN(cl_int, clEnqueueWriteBuffer, LINEAR, const void *host, EVENTS)
ENQUEUE(clEnqueueWriteBuffer, IS_LIGHT, UP(offset, true, bytes),
        buffer, blocks, offset, bytes, host)

STAND_IN(cl_int, clEnqueueReadBuffer, LINEAR, void *host, EVENTS)
ENQUEUE(clEnqueueReadBuffer, IS_LIGHT, DOWN(offset, true, bytes),
        buffer, blocks, offset, bytes, host)

STAND_IN(cl_int, clEnqueueWriteBufferRect, RECTANGLE, const void *host, EVENTS)
ENQUEUE(clEnqueueWriteBufferRect, false, UP(0, false, volume_of(region, NULL)),
        buffer, blocks, origin, host_origin, region, row, slice, host_row, host_slice, host)

STAND_IN(cl_int, clEnqueueReadBufferRect, RECTANGLE, void *host, EVENTS)
ENQUEUE(clEnqueueReadBufferRect, false, DOWN(0, false, volume_of(region, NULL)),
        buffer, blocks, origin, host_origin, region, row, slice, host_row, host_slice, host)

STAND_IN(cl_int, clEnqueueWriteImage, IMAGE, const void *host, EVENTS)
ENQUEUE(clEnqueueWriteImage, false, UP(0, !row && !slice, volume_of(region, buffer)),
        buffer, blocks, origin, region, row, slice, host)

STAND_IN(cl_int, clEnqueueReadImage, IMAGE, void *host, EVENTS)
ENQUEUE(clEnqueueReadImage, false, DOWN(0, !row && !slice, volume_of(region, buffer)),
        buffer, blocks, origin, region, row, slice, host)

STAND_IN(cl_int, clEnqueueCopyBuffer, cl_command_queue queue, cl_mem source, cl_mem target,
         size_t from, size_t to, size_t bytes, EVENTS)
ENQUEUE(clEnqueueCopyBuffer, false,
        add_copy(&command, side_of(source, from), side_of(target, to), bytes, false),
        source, target, from, to, bytes)

STAND_IN(cl_int, clEnqueueCopyBufferRect, cl_command_queue queue, cl_mem source, cl_mem target,
         const size_t *from, const size_t *to, const size_t *region, size_t from_row,
         size_t from_slice, size_t to_row, size_t to_slice, EVENTS)
ENQUEUE(clEnqueueCopyBufferRect, false,
        add_copy(&command, side_of(source, 0), side_of(target, 0), volume_of(region, NULL), false),
        source, target, from, to, region, from_row, from_slice, to_row, to_slice)

STAND_IN(cl_int, clEnqueueNDRangeKernel, cl_command_queue queue, cl_kernel kernel,
         cl_uint dimensions, const size_t *offset, const size_t *global, const size_t *local, EVENTS)
ENQUEUE(clEnqueueNDRangeKernel, false, add_kernel(&command, kernel),
        kernel, dimensions, offset, global, local)
/* clang-format on */

static const struct copy_side mapped_copy = {.is_host = true, .is_runtimes = true};

/* This fetches a buffer that lies on a card. For one on the host, it is the way to pinned memory.
 */
STAND_IN(void *, clEnqueueMapBuffer, cl_command_queue queue, cl_mem handle, cl_bool blocks,
         cl_map_flags flags, size_t offset, size_t bytes, EVENTS, cl_int *error)
{
    FIND_REAL(clEnqueueMapBuffer);
    struct command command;
    void *host = real(queue, handle, blocks, flags, offset, bytes, wait_count, waits,
                      begin(&command, queue, event, false), error);

    if (!end(&command, host ? CL_SUCCESS : CL_MAP_FAILURE))
        return host;

    const struct buffer *buffer = object_find(BUFFERS, handle);
    bool is_on_card = buffer && buffer->is_on_card;
    if (!is_on_card)
        watch_unseen(UNSEEN_MAPPED_WRITES);
    if (is_on_card ? flags != CL_MAP_READ : buffer && buffer->is_pinned)
        range_add((struct mapped_range){host, bytes,
                                        .space = is_on_card ? OPENCL_WRITE_MAPS : PINNED_MEMORY});
    add_copy(&command, in_buffer(handle, offset), mapped_copy,
             is_on_card && flags != CL_MAP_WRITE_INVALIDATE_REGION ? bytes : 0, blocks);
    return host;
}

/* Returns how many bytes go back to a card. */
static size_t forget_map(const void *host)
{
    if (!opencl_enter())
        return 0;

    struct mapped_range *written = range_find(OPENCL_WRITE_MAPS, host, 1);
    size_t bytes = written ? written->bytes : 0;
    range_remove(written ? written : range_find(PINNED_MEMORY, host, 1));
    watch_leave();
    return bytes;
}

STAND_IN(cl_int, clEnqueueUnmapMemObject, cl_command_queue queue, cl_mem handle, void *host, EVENTS)
{
    FIND_REAL(clEnqueueUnmapMemObject);
    size_t bytes = forget_map(host);
    struct command command;

    if (bytes == 0)
        return real(queue, handle, host, wait_count, waits, event);

    cl_int error =
        real(queue, handle, host, wait_count, waits, begin(&command, queue, event, false));
    if (end(&command, error))
        add_copy(&command, mapped_copy, in_buffer(handle, 0), bytes, false);
    return error;
}

static cl_int after_wait(cl_int error)
{
    if (opencl_enter()) {
        queued_poll();
        watch_leave();
    }
    return error;
}

STAND_IN(cl_int, clFinish, cl_command_queue queue)
{
    FIND_REAL(clFinish);
    return after_wait(real(queue));
}

STAND_IN(cl_int, clWaitForEvents, cl_uint count, const cl_event *events)
{
    FIND_REAL(clWaitForEvents);
    return after_wait(real(count, events));
}

STAND_IN(cl_int, clGetEventInfo, cl_event event, cl_event_info what, size_t room, void *value,
         size_t *bytes)
{
    FIND_REAL(clGetEventInfo);
    cl_int error = real(event, what, room, value, bytes);

    return what == CL_EVENT_COMMAND_EXECUTION_STATUS ? after_wait(error) : error;
}

STAND_IN(cl_int, clSetEventCallback, cl_event event, cl_int state,
         void (*callback)(cl_event, cl_int, void *), void *data)
{
    FIND_REAL(clSetEventCallback);
    queued_forget_downloads();
    return real(event, state, callback, data);
}

/* The program is not to notice that a queue keeps times. */
static cl_command_queue note_queue(cl_command_queue queue, cl_command_queue_properties asked)
{
    if (!queue || !opencl_enter())
        return queue;
    object_remove(QUEUES, queue);
    if (!(asked & CL_QUEUE_PROFILING_ENABLE))
        object_add(QUEUES, queue, 0);
    watch_leave();
    return queue;
}

static bool keeps_times_for_us(cl_command_queue queue, cl_event event)
{
    if (!opencl_enter())
        return false;
    if (event)
        (void)ASK(clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue),
                  (void *)&queue, NULL);

    bool is_ours = object_find(QUEUES, queue) != NULL;
    watch_leave();
    return is_ours;
}

STAND_IN(cl_int, clGetCommandQueueInfo, cl_command_queue queue, cl_command_queue_info what,
         size_t room, void *value, size_t *bytes)
{
    FIND_REAL(clGetCommandQueueInfo);
    cl_int error = real(queue, what, room, value, bytes);

    if (!error && value && what == CL_QUEUE_PROPERTIES && keeps_times_for_us(queue, NULL))
        *(cl_command_queue_properties *)value &=
            ~(cl_command_queue_properties)CL_QUEUE_PROFILING_ENABLE;
    return error;
}

STAND_IN(cl_int, clGetEventProfilingInfo, cl_event event, cl_profiling_info what, size_t room,
         void *value, size_t *bytes)
{
    FIND_REAL(clGetEventProfilingInfo);
    return keeps_times_for_us(NULL, event) ? CL_PROFILING_INFO_NOT_AVAILABLE
                                           : real(event, what, room, value, bytes);
}

STAND_IN(cl_int, clReleaseCommandQueue, cl_command_queue queue)
{
    FIND_REAL(clReleaseCommandQueue);
    after_wait(CL_SUCCESS);
    return real(queue);
}

STAND_IN(cl_command_queue, clCreateCommandQueue, cl_context context, cl_device_id device,
         cl_command_queue_properties properties, cl_int *error)
{
    FIND_REAL(clCreateCommandQueue);
    return note_queue(real(context, device, properties | CL_QUEUE_PROFILING_ENABLE, error),
                      properties);
}

STAND_IN(cl_command_queue, clCreateCommandQueueWithProperties, cl_context context,
         cl_device_id device, const cl_queue_properties *properties, cl_int *error)
{
    FIND_REAL(clCreateCommandQueueWithProperties);
    cl_queue_properties ours[MOST_PROPERTIES + 1] = {CL_QUEUE_PROPERTIES};
    size_t count = 2;

    for (const cl_queue_properties *pair = properties; pair && *pair; pair += 2) {
        if (count == MOST_PROPERTIES)
            return real(context, device, properties, error);
        if (*pair == CL_QUEUE_PROPERTIES) {
            ours[1] |= pair[1];
        } else {
            ours[count++] = pair[0];
            ours[count++] = pair[1];
        }
    }

    cl_command_queue_properties asked = ours[1];
    ours[1] |= CL_QUEUE_PROFILING_ENABLE;
    return note_queue(real(context, device, ours, error), asked);
}

STAND_IN(void *, clGetExtensionFunctionAddressForPlatform, cl_platform_id platform,
         const char *name)
{
    FIND_REAL(clGetExtensionFunctionAddressForPlatform);
    void *function = real(platform, name);

    if (function && (strstr(name, "Memcpy") || strstr(name, "CommandCopy")))
        watch_unseen(UNSEEN_NEW_CALL);
    return function;
}
#endif
