/* Vulkan's command buffers, which count each time that they are submitted, and the waits. */
#include "offload/watch/vulkan.h"

#ifdef WITH_VULKAN
struct recorded_copy {
    VkBuffer source; /* none for data that lies in the command buffer */
    VkBuffer target;
    VkBufferCopy region;
    uint64_t site;
};

struct command_buffer {
    struct recording copies;
    uint64_t dispatches;
    bool has_other_work; /* kernels, draws or fills */
};

/* Takes the lock if it is known. */
static struct command_buffer *enter_buffer(VkCommandBuffer handle)
{
    if (!watch_enter())
        return NULL;

    struct command_buffer *buffer = object_find(RECORDINGS, handle);
    if (!buffer)
        watch_leave();
    return buffer;
}

VkResult on_BeginCommandBuffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *how)
{
    if (watch_enter()) {
        recording_remove(handle);
        object_add(RECORDINGS, handle, sizeof(struct command_buffer));
        watch_leave();
    }
    return vulkan_device_of(handle)->BeginCommandBuffer(handle, how);
}

void on_FreeCommandBuffers(VkDevice device, VkCommandPool pool, uint32_t count,
                           const VkCommandBuffer *handles)
{
    if (watch_enter()) {
        for (uint32_t index = 0; index < count; index++)
            recording_remove(handles[index]);
        watch_leave();
    }
    vulkan_device_of(device)->FreeCommandBuffers(device, pool, count, handles);
}

static void record(VkCommandBuffer handle, VkBuffer source, VkBuffer target, VkBufferCopy region)
{
    struct command_buffer *buffer = enter_buffer(handle);

    if (buffer) {
        struct recorded_copy copy = {source, target, region, site_in_script()};

        recording_add(&buffer->copies, &copy, sizeof copy);
        watch_leave();
    }
}

void on_CmdCopyBuffer(VkCommandBuffer handle, VkBuffer source, VkBuffer target, uint32_t count,
                      const VkBufferCopy *regions)
{
    for (uint32_t index = 0; index < count; index++)
        record(handle, source, target, regions[index]);
    vulkan_device_of(handle)->CmdCopyBuffer(handle, source, target, count, regions);
}

void on_CmdCopyBuffer2(VkCommandBuffer handle, const VkCopyBufferInfo2 *how)
{
    for (const VkBufferCopy2 *each = how->pRegions; each < how->pRegions + how->regionCount; each++)
        record(handle, how->srcBuffer, how->dstBuffer,
               (VkBufferCopy){each->srcOffset, each->dstOffset, each->size});
    vulkan_device_of(handle)->CmdCopyBuffer2(handle, how);
}

void on_CmdUpdateBuffer(VkCommandBuffer handle, VkBuffer target, VkDeviceSize offset,
                        VkDeviceSize bytes, const void *data)
{
    record(handle, VK_NULL_HANDLE, target, (VkBufferCopy){0, offset, bytes});
    vulkan_device_of(handle)->CmdUpdateBuffer(handle, target, offset, bytes, data);
}

static void record_work(VkCommandBuffer handle, uint64_t dispatches)
{
    struct command_buffer *buffer = enter_buffer(handle);

    if (buffer) {
        buffer->has_other_work = true;
        buffer->dispatches += dispatches;
        watch_leave();
    }
}

void on_CmdBindPipeline(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline)
{
    record_work(handle, 0);
    vulkan_device_of(handle)->CmdBindPipeline(handle, point, pipeline);
}

void on_CmdFillBuffer(VkCommandBuffer handle, VkBuffer target, VkDeviceSize offset,
                      VkDeviceSize bytes, uint32_t word)
{
    record_work(handle, 0);
    vulkan_device_of(handle)->CmdFillBuffer(handle, target, offset, bytes, word);
}

void on_CmdDispatch(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z)
{
    record_work(handle, 1);
    vulkan_device_of(handle)->CmdDispatch(handle, x, y, z);
}

void on_CmdExecuteCommands(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer *inner)
{
    struct command_buffer *buffer = enter_buffer(handle);

    for (uint32_t index = 0; buffer && index < count; index++) {
        const struct command_buffer *part = object_find(RECORDINGS, inner[index]);

        if (!part || part == buffer)
            continue;
        for (size_t item = 0; item < part->copies.count; item++)
            recording_add(&buffer->copies, (struct recorded_copy *)part->copies.items + item,
                          sizeof(struct recorded_copy));
        buffer->dispatches += part->dispatches;
        buffer->has_other_work |= part->has_other_work;
    }
    if (buffer)
        watch_leave();
    vulkan_device_of(handle)->CmdExecuteCommands(handle, count, inner);
}

VkResult on_CreateImage(VkDevice device, const VkImageCreateInfo *how,
                        const VkAllocationCallbacks *allocator, VkImage *image)
{
    if (how->usage & (VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT))
        watch_unseen(UNSEEN_IMAGES);
    return vulkan_device_of(device)->CreateImage(device, how, allocator, image);
}

static void run(struct queued_work submission, VkCommandBuffer handle)
{
    const struct command_buffer *buffer = object_find(RECORDINGS, handle);

    for (size_t item = 0; buffer && item < buffer->copies.count; item++) {
        const struct recorded_copy *copy = (struct recorded_copy *)buffer->copies.items + item;
        struct queued_work work = submission;

        work.event.site = copy->site;
        work.event.bytes = copy->region.size;
        /* They are in one list already, so gathering them would save little. */
        work.event.flags |=
            buffer->copies.count > 1 && work.event.bytes <= SMALL_COPY_BYTES ? FLAG_BATCHED : 0;
        queued_describe(&work,
                        copy->source ? vulkan_side_of(copy->source, copy->region.srcOffset)
                                     : (struct copy_side){.is_host = true, .is_pinned = true},
                        vulkan_side_of(copy->target, copy->region.dstOffset));
        queued_add(work);
    }
    submission.event.kind = EVENT_KERNEL;
    submission.event.count = buffer ? buffer->dispatches : 0;
    if (buffer && buffer->has_other_work)
        queued_add(submission);
}

static void add_signal(struct queued_work submission, void *signal, uint64_t value)
{
    submission.event.kind = EVENT_NONE;
    submission.signal = signal;
    submission.value = value;
    submission.follows_all = true;
    if (signal)
        queued_add(submission);
}

/* Takes the lock if the submission is to be told of. */
static bool after_submit(VkResult result, struct queued_work *work)
{
    work->returned = watch_now();
    work->event = vulkan_device_of(work->queue)->event;
    return result == VK_SUCCESS && watch_enter();
}

VkResult on_QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *batches, VkFence fence)
{
    struct queued_work work = {.queue = queue, .called = watch_now()};
    VkResult result = vulkan_device_of(queue)->QueueSubmit(queue, count, batches, fence);

    if (!after_submit(result, &work))
        return result;
    for (uint32_t number = 0; number < count; number++) {
        const VkSubmitInfo *batch = &batches[number];
        const VkTimelineSemaphoreSubmitInfo *timeline =
            vulkan_chained(batch->pNext, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);

        for (uint32_t index = 0; index < batch->commandBufferCount; index++)
            run(work, batch->pCommandBuffers[index]);
        for (uint32_t index = 0; timeline && index < timeline->signalSemaphoreValueCount &&
                                 index < batch->signalSemaphoreCount;
             index++)
            add_signal(work, batch->pSignalSemaphores[index],
                       timeline->pSignalSemaphoreValues[index]);
    }
    add_signal(work, fence, 0);
    watch_leave();
    return result;
}

VkResult on_QueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *batches, VkFence fence)
{
    struct queued_work work = {.queue = queue, .called = watch_now()};
    VkResult result = vulkan_device_of(queue)->QueueSubmit2(queue, count, batches, fence);

    if (!after_submit(result, &work))
        return result;
    for (uint32_t number = 0; number < count; number++) {
        const VkSubmitInfo2 *batch = &batches[number];

        for (uint32_t index = 0; index < batch->commandBufferInfoCount; index++)
            run(work, batch->pCommandBufferInfos[index].commandBuffer);
        for (uint32_t index = 0; index < batch->signalSemaphoreInfoCount; index++)
            add_signal(work, batch->pSignalSemaphoreInfos[index].semaphore,
                       batch->pSignalSemaphoreInfos[index].value);
    }
    add_signal(work, fence, 0);
    watch_leave();
    return result;
}

VkResult on_QueueWaitIdle(VkQueue queue)
{
    uint64_t since = watch_now();
    VkResult result = vulkan_device_of(queue)->QueueWaitIdle(queue);

    queued_after_wait(result == VK_SUCCESS, queue, NULL, 0, since);
    return result;
}

VkResult on_DeviceWaitIdle(VkDevice device)
{
    uint64_t since = watch_now();
    VkResult result = vulkan_device_of(device)->DeviceWaitIdle(device);

    queued_after_wait(result == VK_SUCCESS, NULL, NULL, vulkan_device_of(device)->event.device,
                      since);
    return result;
}

VkResult on_WaitForFences(VkDevice device, uint32_t count, const VkFence *fences, VkBool32 for_all,
                          uint64_t limit)
{
    uint64_t since = watch_now();
    VkResult result =
        vulkan_device_of(device)->WaitForFences(device, count, fences, for_all, limit);

    if (!for_all && count > 1)
        queued_forget_downloads();
    for (uint32_t index = 0; index < count && (for_all || count == 1); index++)
        queued_after_wait(result == VK_SUCCESS, NULL, fences[index], 0, since);
    return result;
}

VkResult on_GetFenceStatus(VkDevice device, VkFence fence)
{
    uint64_t since = watch_now();
    VkResult result = vulkan_device_of(device)->GetFenceStatus(device, fence);

    queued_after_wait(result == VK_SUCCESS, NULL, fence, 0, since);
    return result;
}

VkResult on_WaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo *how, uint64_t limit)
{
    uint64_t since = watch_now();
    VkResult result = vulkan_device_of(device)->WaitSemaphores(device, how, limit);
    bool for_all = how->semaphoreCount == 1 || !(how->flags & VK_SEMAPHORE_WAIT_ANY_BIT);

    if (!for_all)
        queued_forget_downloads();
    for (uint32_t index = 0; for_all && index < how->semaphoreCount; index++)
        queued_after_wait(result == VK_SUCCESS, NULL, how->pSemaphores[index], how->pValues[index],
                          since);
    return result;
}

VkResult on_GetSemaphoreCounterValue(VkDevice device, VkSemaphore semaphore, uint64_t *value)
{
    uint64_t since = watch_now();
    VkResult result = vulkan_device_of(device)->GetSemaphoreCounterValue(device, semaphore, value);

    if (result == VK_SUCCESS)
        queued_after_wait(true, NULL, semaphore, *value, since);
    queued_after_wait(false, NULL, NULL, 0, since);
    return result;
}
#endif
