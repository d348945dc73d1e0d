/* Vulkan's allocations by heap, and those that went elsewhere when a heap refused them. */
#include "offload/watch/vulkan.h"

#ifdef WITH_VULKAN
#define NO_HEAP (-1)

struct allocation {
    const char *mapped; /* its first byte, or NULL */
    VkDeviceSize bytes;
    VkMemoryType type;
    int wanted_heap;
    bool is_shared;
    bool was_mapped;
};

struct bound_buffer {
    VkDeviceMemory memory;
    VkDeviceSize offset;
};

/* The refusals since this thread's last allocation. An allocator may try smaller sizes between. */
static PER_THREAD struct refusal {
    const struct vulkan_device *device;
    uint32_t heap;
    VkDeviceSize first_bytes;
    VkDeviceSize last_bytes;
} refused;

static uint32_t flags_of_heap(const struct vulkan_device *device, uint32_t index)
{
    const VkPhysicalDeviceMemoryProperties *layout = &device->layout;
    const VkMemoryHeap *heap = &layout->memoryHeaps[index];
    bool is_visible = false;
    bool is_smaller = false;

    if (!(heap->flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT))
        return FLAG_PINNED;
    for (uint32_t type = 0; type < layout->memoryTypeCount; type++)
        is_visible |= layout->memoryTypes[type].heapIndex == index &&
                      layout->memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
    for (uint32_t other = 0; other < layout->memoryHeapCount; other++)
        is_smaller |= layout->memoryHeaps[other].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT &&
                      layout->memoryHeaps[other].size > heap->size;
    return is_visible && is_smaller && !(device->event.flags & FLAG_SHARED) ? FLAG_APERTURE : 0;
}

static void emit_heap(const struct vulkan_device *device, uint32_t heap, uint64_t asked)
{
    const struct heap_use *use = &device->heaps[heap];

    watch_emit(&(struct event){EVENT_HEAP, .heap = (uint8_t)(heap + 1),
                               .device = device->event.device, .flags = flags_of_heap(device, heap),
                               .bytes = device->layout.memoryHeaps[heap].size, .address = use->held,
                               .wanted = use->held + use->displaced + asked});
}

/* Returns the flag for one that has spilled. */
static uint32_t add_allocation(struct vulkan_device *device, struct allocation *allocation)
{
    uint32_t heap = allocation->type.heapIndex;
    bool is_displaced =
        refused.device == device && refused.heap != heap &&
        (allocation->bytes == refused.first_bytes || allocation->bytes == refused.last_bytes);

    refused.device = NULL;
    device->heaps[heap].held += allocation->bytes;
    emit_heap(device, heap, 0);
    if (!is_displaced)
        return 0;
    allocation->wanted_heap = (int)refused.heap;
    device->heaps[refused.heap].displaced += allocation->bytes;
    return flags_of_heap(device, heap) & FLAG_PINNED && !allocation->is_shared ? FLAG_SPILLED : 0;
}

VkResult on_AllocateMemory(VkDevice handle, const VkMemoryAllocateInfo *how,
                           const VkAllocationCallbacks *allocator, VkDeviceMemory *memory)
{
    struct vulkan_device *device = vulkan_device_of(handle);
    struct event event = {EVENT_ALLOCATE, .count = 1, .bytes = how->allocationSize,
                          .start = watch_now()};
    VkResult result = device->AllocateMemory(handle, how, allocator, memory);

    event.end = watch_now();
    if ((result != VK_SUCCESS && result != VK_ERROR_OUT_OF_DEVICE_MEMORY) || !watch_enter())
        return result;

    VkMemoryType type = device->layout.memoryTypes[how->memoryTypeIndex % VK_MAX_MEMORY_TYPES];
    struct allocation *allocation =
        result == VK_SUCCESS ? object_add(ALLOCATIONS, *memory, sizeof *allocation) : NULL;
    event.heap = (uint8_t)(type.heapIndex + 1);
    event.flags = FLAG_VULKAN | flags_of_heap(device, type.heapIndex);
    event.site = site_in_script();
    if (allocation) {
        *allocation = (struct allocation){NULL, event.bytes, type, NO_HEAP,
                                          .is_shared = device->event.flags & FLAG_SHARED};
        event.address = (uintptr_t)*memory;
        event.flags |= add_allocation(device, allocation);
    } else {
        if (refused.device != device && !(event.flags & FLAG_PINNED))
            refused = (struct refusal){device, type.heapIndex, .first_bytes = event.bytes};
        refused.last_bytes = event.bytes;
        event.flags |= FLAG_REFUSED;
        emit_heap(device, type.heapIndex, event.bytes);
    }
    watch_emit(&event);
    watch_leave();
    return result;
}

void on_FreeMemory(VkDevice handle, VkDeviceMemory memory, const VkAllocationCallbacks *allocator)
{
    struct vulkan_device *device = vulkan_device_of(handle);

    if (watch_enter()) {
        const struct allocation *allocation = object_find(ALLOCATIONS, memory);

        if (allocation) {
            device->heaps[allocation->type.heapIndex].held -= allocation->bytes;
            refused.device = allocation->type.heapIndex == refused.heap ? NULL : refused.device;
            if (allocation->wanted_heap != NO_HEAP)
                device->heaps[allocation->wanted_heap].displaced -= allocation->bytes;
            watch_emit(&(struct event){EVENT_FREE, .address = (uintptr_t)memory});
        }
        object_remove(ALLOCATIONS, memory);
        watch_leave();
    }
    device->FreeMemory(handle, memory, allocator);
}

static void set_mapping(VkDeviceMemory memory, const char *start)
{
    if (!watch_enter())
        return;

    struct allocation *allocation = object_find(ALLOCATIONS, memory);
    if (allocation) {
        allocation->mapped = start;
        allocation->was_mapped = true;
    }
    watch_unseen(UNSEEN_MAPPED_WRITES);
    watch_leave();
}

VkResult on_MapMemory(VkDevice handle, VkDeviceMemory memory, VkDeviceSize offset,
                      VkDeviceSize bytes, VkMemoryMapFlags flags, void **address)
{
    VkResult result =
        vulkan_device_of(handle)->MapMemory(handle, memory, offset, bytes, flags, address);

    if (result == VK_SUCCESS)
        set_mapping(memory, as_pointer((uintptr_t)*address - offset));
    return result;
}

/* Its unmapping is not watched, so its content is not read. */
VkResult on_MapMemory2(VkDevice handle, const VkMemoryMapInfo *how, void **address)
{
    set_mapping(how->memory, NULL);
    return vulkan_device_of(handle)->MapMemory2(handle, how, address);
}

void on_UnmapMemory(VkDevice handle, VkDeviceMemory memory)
{
    set_mapping(memory, NULL);
    vulkan_device_of(handle)->UnmapMemory(handle, memory);
}

static void bind(VkBuffer handle, VkDeviceMemory memory, VkDeviceSize offset)
{
    if (!watch_enter())
        return;

    struct bound_buffer *buffer = object_add(BUFFERS, handle, sizeof *buffer);
    if (buffer)
        *buffer = (struct bound_buffer){memory, offset};
    watch_leave();
}

VkResult on_BindBufferMemory(VkDevice handle, VkBuffer buffer, VkDeviceMemory memory,
                             VkDeviceSize offset)
{
    bind(buffer, memory, offset);
    return vulkan_device_of(handle)->BindBufferMemory(handle, buffer, memory, offset);
}

VkResult on_BindBufferMemory2(VkDevice handle, uint32_t count, const VkBindBufferMemoryInfo *binds)
{
    for (uint32_t index = 0; index < count; index++)
        bind(binds[index].buffer, binds[index].memory, binds[index].memoryOffset);
    return vulkan_device_of(handle)->BindBufferMemory2(handle, count, binds);
}

void on_DestroyBuffer(VkDevice handle, VkBuffer buffer, const VkAllocationCallbacks *allocator)
{
    if (watch_enter()) {
        object_remove(BUFFERS, buffer);
        watch_leave();
    }
    vulkan_device_of(handle)->DestroyBuffer(handle, buffer, allocator);
}

/* Where all memory is the device's, what the program maps is the host's side. */
struct copy_side vulkan_side_of(VkBuffer handle, VkDeviceSize offset)
{
    const struct bound_buffer *buffer = object_find(BUFFERS, handle);
    const struct allocation *memory = buffer ? object_find(ALLOCATIONS, buffer->memory) : NULL;
    VkMemoryPropertyFlags flags = memory ? memory->type.propertyFlags : 0;

    if (!memory ||
        (memory->is_shared ? !memory->was_mapped : flags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT))
        return (struct copy_side){.address = as_pointer(mix(0, (uintptr_t)handle) + offset)};

    /* Reading memory that is not cached is very slow. */
    bool is_readable = memory->mapped && flags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    return (struct copy_side){is_readable ? memory->mapped + buffer->offset + offset : NULL, true,
                              .is_pinned = true};
}
#endif
