/* Level Zero. An immediate list is a queue, and any other list counts each time that it runs. */
#include "config.h"
#include "offload/watch/queued.h"

#ifdef WITH_LEVEL_ZERO
#include <level_zero/ze_api.h>
#include <stdio.h>
#include <string.h>

/* Of a queue; older headers lack it. */
#define IN_ORDER 2U

#define EVENTS ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t *waits

/* A list or a queue. */
struct command_list {
    struct recording recording; /* of struct queued_work */
    ze_device_handle_t device;
    bool is_immediate;
    bool is_in_order;
    bool is_synchronous;
};

static _Atomic(void *) helpers[3];

/* watch_enter(), once the loader's functions for our own use have been found. */
static bool enter(void)
{
    static atomic_bool has_looked;

    if (!has_looked) {
        symbol_next(&helpers[0], "zeDeviceGetProperties", NULL);
        symbol_next(&helpers[1], "zeDeviceGetMemoryProperties", NULL);
        symbol_next(&helpers[2], "zeDevicePciGetPropertiesExt", NULL);
        has_looked = true;
    }
    return watch_enter();
}

static void describe_device(ze_device_handle_t device, struct event *known)
{
    __typeof__(zeDeviceGetProperties) *get = helpers[0];
    __typeof__(zeDeviceGetMemoryProperties) *get_memory = helpers[1];
    __typeof__(zeDevicePciGetPropertiesExt) *get_pci = helpers[2];
    ze_device_properties_t about = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    ze_device_memory_properties_t memory = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES};
    ze_pci_ext_properties_t bus = {.stype = ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES};
    char pci[PCI_ROOM] = "";

    *known = (struct event){.device = queued_new_device(), .flags = FLAG_LEVEL_ZERO};
    watch_seen(UNSEEN_LEVEL_ZERO);
    if (!get || !get_memory || get(device, &about) || get_memory(device, &(uint32_t){1}, &memory))
        return;
    known->flags |= about.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED ? FLAG_SHARED : 0;
    if (get_pci && !get_pci(device, &bus))
        snprintf(pci, sizeof pci, PCI_FORMAT, bus.address.domain, bus.address.bus,
                 bus.address.device, bus.address.function);
    watch_emit_device((struct event){.flags = known->flags, .bytes = memory.totalSize}, pci,
                      about.name);
}

/* An event with the device's number and flags. */
static struct event event_on(ze_device_handle_t device)
{
    struct event *known = object_find(DEVICES, device);

    if (!known && device && (known = object_add(DEVICES, device, sizeof *known)))
        describe_device(device, known);
    return known ? *known : (struct event){.flags = FLAG_LEVEL_ZERO};
}

static ze_result_t add_list(ze_result_t error, void *const *handle, ze_device_handle_t device,
                            const ze_command_queue_desc_t *queue)
{
    if (error || !enter())
        return error;
    recording_remove(*handle);

    struct command_list *list = object_add(RECORDINGS, *handle, sizeof *list);
    if (list)
        *list = (struct command_list){
            .device = device,
            .is_immediate = queue != NULL,
            .is_in_order = queue && queue->flags & IN_ORDER,
            .is_synchronous = queue && queue->mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS,
        };
    event_on(device);
    watch_leave();
    return error;
}

STAND_IN(ze_result_t, zeCommandListCreate, ze_context_handle_t context, ze_device_handle_t device,
         const ze_command_list_desc_t *how, ze_command_list_handle_t *list)
{
    FIND_REAL(zeCommandListCreate);
    return add_list(real(context, device, how, list), (void *const *)list, device, NULL);
}

STAND_IN(ze_result_t, zeCommandListCreateImmediate, ze_context_handle_t context,
         ze_device_handle_t device, const ze_command_queue_desc_t *how,
         ze_command_list_handle_t *list)
{
    FIND_REAL(zeCommandListCreateImmediate);
    return add_list(real(context, device, how, list), (void *const *)list, device, how);
}

STAND_IN(ze_result_t, zeCommandQueueCreate, ze_context_handle_t context, ze_device_handle_t device,
         const ze_command_queue_desc_t *how, ze_command_queue_handle_t *queue)
{
    FIND_REAL(zeCommandQueueCreate);
    return add_list(real(context, device, how, queue), (void *const *)queue, device, how);
}

STAND_IN(ze_result_t, zeCommandListReset, ze_command_list_handle_t handle)
{
    FIND_REAL(zeCommandListReset);

    if (watch_enter()) {
        struct command_list *list = object_find(RECORDINGS, handle);

        if (list)
            list->recording.count = 0;
        watch_leave();
    }
    return real(handle);
}

STAND_IN(ze_result_t, zeCommandListDestroy, ze_command_list_handle_t handle)
{
    FIND_REAL(zeCommandListDestroy);

    if (watch_enter()) {
        recording_remove(handle);
        watch_leave();
    }
    return real(handle);
}

/* Takes the lock, and returns the list, if the call is to be told of. */
static struct command_list *after_call(ze_result_t error, const void *handle,
                                       struct queued_work *work)
{
    work->returned = watch_now();
    if (error || !enter())
        return NULL;

    struct command_list *list = object_find(RECORDINGS, handle);
    work->queue = handle;
    if (list) {
        work->event = event_on(list->device);
        work->event.kind = EVENT_NONE;
    } else {
        watch_unseen(UNSEEN_LOST_EVENTS);
        watch_leave();
    }
    return list;
}

/* Leaves the lock. */
static void append(struct command_list *list, struct queued_work work)
{
    work.follows_all |= list->is_in_order;
    if (list->is_immediate)
        queued_add(work);
    else
        recording_add(&list->recording, &work, sizeof work);
    if (list->is_synchronous)
        queued_waited(work.queue, NULL, 0, work.called);
    watch_leave();
}

/* Shared memory is on no side, and counts as the device's. */
static struct copy_side side_at(const void *address, bool is_contiguous)
{
    bool is_host = !range_find(DEVICE_MEMORY, address, 1);

    return (struct copy_side){is_contiguous || !is_host ? address : NULL, is_host,
                              .is_pinned = range_find(PINNED_MEMORY, address, 1) != NULL};
}

static void describe_copy(struct queued_work *work, const void *target, const void *source,
                          size_t bytes, bool is_contiguous)
{
    const struct mapped_range *from = range_find(DEVICE_MEMORY, source, 1);
    const struct mapped_range *to = range_find(DEVICE_MEMORY, target, 1);

    work->event.bytes = bytes;
    work->event.site = site_in_script();
    if (from || to)
        work->event.device = event_on(as_pointer((to ? to : from)->handle)).device;
    queued_describe(work, side_at(source, is_contiguous), side_at(target, is_contiguous));
    if (bytes && from && to && from->handle && to->handle && from->handle != to->handle)
        work->event.kind = EVENT_PEER_COPY;
}

/* The body of a stand-in that appends a command. `then` describes it in `work`. */
#define APPEND(name, then, ...)                                                                    \
    {                                                                                              \
        FIND_REAL(name);                                                                           \
        struct queued_work work = {.signal = signal, .called = watch_now()};                       \
        ze_result_t error = real(handle, __VA_ARGS__);                                             \
        struct command_list *list = after_call(error, handle, &work);                              \
        if (list) {                                                                                \
            (then);                                                                                \
            append(list, work);                                                                    \
        }                                                                                          \
        return error;                                                                              \
    }
#define LIST ze_command_list_handle_t handle
#define AS_KERNEL(kernel) (work.event = kernel_event(kernel, work.event.flags))

/* clang-format off */
STAND_IN(ze_result_t, zeCommandListAppendMemoryCopy, LIST, void *target, const void *source,
         size_t bytes, EVENTS)
APPEND(zeCommandListAppendMemoryCopy, describe_copy(&work, target, source, bytes, true),
       target, source, bytes, signal, wait_count, waits)

STAND_IN(ze_result_t, zeCommandListAppendMemoryCopyRegion, LIST, void *target,
         const ze_copy_region_t *to, uint32_t to_row, uint32_t to_slice, const void *source,
         const ze_copy_region_t *from, uint32_t from_row, uint32_t from_slice, EVENTS)
APPEND(zeCommandListAppendMemoryCopyRegion,
       describe_copy(&work, target, source, size_max(to->depth, 1) * to->height * to->width, false),
       target, to, to_row, to_slice, source, from, from_row, from_slice, signal, wait_count, waits)

STAND_IN(ze_result_t, zeCommandListAppendMemoryFill, LIST, void *target, const void *pattern,
         size_t pattern_bytes, size_t bytes, EVENTS)
APPEND(zeCommandListAppendMemoryFill, AS_KERNEL(NULL),
       target, pattern, pattern_bytes, bytes, signal, wait_count, waits)

STAND_IN(ze_result_t, zeCommandListAppendLaunchKernel, LIST, ze_kernel_handle_t kernel,
         const ze_group_count_t *groups, EVENTS)
APPEND(zeCommandListAppendLaunchKernel, AS_KERNEL(kernel),
       kernel, groups, signal, wait_count, waits)

STAND_IN(ze_result_t, zeCommandListAppendBarrier, LIST, EVENTS)
APPEND(zeCommandListAppendBarrier, work.follows_all = !wait_count, signal, wait_count, waits)

STAND_IN(ze_result_t, zeCommandListAppendSignalEvent, LIST, ze_event_handle_t signal)
APPEND(zeCommandListAppendSignalEvent, work.follows_all = false, signal)
/* clang-format on */

/* Leaves the lock. */
static void run_lists(struct command_list *queue, struct queued_work end, uint32_t count,
                      const ze_command_list_handle_t *handles)
{
    for (uint32_t index = 0; index < count; index++) {
        const struct command_list *list = object_find(RECORDINGS, handles[index]);

        for (size_t item = 0; list && item < list->recording.count; item++) {
            struct queued_work *work = (struct queued_work *)list->recording.items + item;

            work->queue = end.queue;
            work->called = end.called;
            work->returned = end.returned;
            queued_add(*work);
            work->event.flags &= ~(uint32_t)FLAG_FIRST_USE;
        }
    }
    end.follows_all = true;
    append(queue, end);
}

STAND_IN(ze_result_t, zeCommandQueueExecuteCommandLists, ze_command_queue_handle_t handle,
         uint32_t count, ze_command_list_handle_t *lists, ze_fence_handle_t fence)
{
    FIND_REAL(zeCommandQueueExecuteCommandLists);
    struct queued_work work = {.signal = fence, .called = watch_now()};
    ze_result_t error = real(handle, count, lists, fence);
    struct command_list *queue = after_call(error, handle, &work);

    if (queue)
        run_lists(queue, work, count, lists);
    return error;
}

STAND_IN(ze_result_t, zeCommandListImmediateAppendCommandListsExp, LIST, uint32_t count,
         ze_command_list_handle_t *lists, EVENTS)
{
    FIND_REAL(zeCommandListImmediateAppendCommandListsExp);
    struct queued_work work = {.signal = signal, .called = watch_now()};
    ze_result_t error = real(handle, count, lists, signal, wait_count, waits);
    struct command_list *queue = after_call(error, handle, &work);

    if (queue)
        run_lists(queue, work, count, lists);
    return error;
}

#define WAIT(name, queue, signal, ...)                                                             \
    {                                                                                              \
        FIND_REAL(name);                                                                           \
        uint64_t since = watch_now();                                                              \
        ze_result_t error = real(__VA_ARGS__);                                                     \
        queued_after_wait(!error, queue, signal, 0, since);                                        \
        return error;                                                                              \
    }

/* clang-format off */
STAND_IN(ze_result_t, zeCommandQueueSynchronize, ze_command_queue_handle_t queue, uint64_t limit)
WAIT(zeCommandQueueSynchronize, queue, NULL, queue, limit)

STAND_IN(ze_result_t, zeCommandListHostSynchronize, LIST, uint64_t limit)
WAIT(zeCommandListHostSynchronize, handle, NULL, handle, limit)

STAND_IN(ze_result_t, zeEventHostSynchronize, ze_event_handle_t event, uint64_t limit)
WAIT(zeEventHostSynchronize, NULL, event, event, limit)

STAND_IN(ze_result_t, zeEventQueryStatus, ze_event_handle_t event)
WAIT(zeEventQueryStatus, NULL, event, event)

STAND_IN(ze_result_t, zeFenceHostSynchronize, ze_fence_handle_t fence, uint64_t limit)
WAIT(zeFenceHostSynchronize, NULL, fence, fence, limit)

STAND_IN(ze_result_t, zeFenceQueryStatus, ze_fence_handle_t fence)
WAIT(zeFenceQueryStatus, NULL, fence, fence)
/* clang-format on */

static ze_result_t add_memory(ze_result_t error, void *const *address, size_t bytes, int space,
                              ze_device_handle_t device, uint64_t start)
{
    uint64_t end = watch_now();

    if (error || !enter())
        return error;
    event_on(device);
    range_add((struct mapped_range){*address, bytes, space, .handle = (uintptr_t)device});
    watch_emit(&(struct event){
        EVENT_ALLOCATE, .flags = FLAG_LEVEL_ZERO | (space == PINNED_MEMORY ? FLAG_PINNED : 0),
        .count = 1, .site = site_in_script(), .bytes = bytes, .address = (uintptr_t)*address,
        .start = start, .end = end});
    watch_leave();
    return error;
}

STAND_IN(ze_result_t, zeMemAllocDevice, ze_context_handle_t context,
         const ze_device_mem_alloc_desc_t *how, size_t bytes, size_t alignment,
         ze_device_handle_t device, void **address)
{
    FIND_REAL(zeMemAllocDevice);
    uint64_t start = watch_now();

    return add_memory(real(context, how, bytes, alignment, device, address), address, bytes,
                      DEVICE_MEMORY, device, start);
}

STAND_IN(ze_result_t, zeMemAllocHost, ze_context_handle_t context,
         const ze_host_mem_alloc_desc_t *how, size_t bytes, size_t alignment, void **address)
{
    FIND_REAL(zeMemAllocHost);
    uint64_t start = watch_now();

    return add_memory(real(context, how, bytes, alignment, address), address, bytes, PINNED_MEMORY,
                      NULL, start);
}

STAND_IN(ze_result_t, zeMemAllocShared, ze_context_handle_t context,
         const ze_device_mem_alloc_desc_t *how, const ze_host_mem_alloc_desc_t *host, size_t bytes,
         size_t alignment, ze_device_handle_t device, void **address)
{
    FIND_REAL(zeMemAllocShared);
    uint64_t start = watch_now();

    watch_unseen(UNSEEN_MANAGED);
    return add_memory(real(context, how, host, bytes, alignment, device, address), address, bytes,
                      DEVICE_MEMORY, device, start);
}

/* It is told of first, since another thread may get the address as soon as it is free. */
static void forget_memory(void *address)
{
    if (!enter())
        return;
    range_remove(range_find(DEVICE_MEMORY, address, 1));
    range_remove(range_find(PINNED_MEMORY, address, 1));
    watch_emit(&(struct event){EVENT_FREE, .address = (uintptr_t)address});
    watch_leave();
}

STAND_IN(ze_result_t, zeMemFree, ze_context_handle_t context, void *address)
{
    FIND_REAL(zeMemFree);
    forget_memory(address);
    return real(context, address);
}

STAND_IN(ze_result_t, zeMemFreeExt, ze_context_handle_t context,
         const ze_memory_free_ext_desc_t *how, void *address)
{
    FIND_REAL(zeMemFreeExt);
    forget_memory(address);
    return real(context, how, address);
}

STAND_IN(ze_result_t, zeKernelSetArgumentValue, ze_kernel_handle_t kernel, uint32_t index,
         size_t bytes, const void *value)
{
    FIND_REAL(zeKernelSetArgumentValue);
    ze_result_t error = real(kernel, index, bytes, value);
    uint64_t address = 0;

    if (error || !enter())
        return error;
    if (value && bytes == sizeof address)
        memcpy(&address, value, bytes);
    kernel_set_argument(kernel, index, range_host_bytes(address));
    watch_leave();
    return error;
}

STAND_IN(ze_result_t, zeKernelDestroy, ze_kernel_handle_t kernel)
{
    FIND_REAL(zeKernelDestroy);
    kernel_forget(kernel);
    return real(kernel);
}

STAND_IN(ze_result_t, zeImageCreate, ze_context_handle_t context, ze_device_handle_t device,
         const ze_image_desc_t *how, ze_image_handle_t *image)
{
    FIND_REAL(zeImageCreate);
    watch_unseen(UNSEEN_IMAGES);
    return real(context, device, how, image);
}

STAND_IN(ze_result_t, zeVirtualMemReserve, ze_context_handle_t context, const void *start,
         size_t bytes, void **address)
{
    FIND_REAL(zeVirtualMemReserve);
    watch_unseen(UNSEEN_NEW_CALL);
    return real(context, start, bytes, address);
}
#endif
