/* What is known of addresses and handles. All need the lock. */
#ifndef APERTEST_OFFLOAD_WATCH_RANGES_H
#define APERTEST_OFFLOAD_WATCH_RANGES_H

#include "offload/watch/watch.h"

/* Ranges never overlap within one space. From 0 up, a space is what OpenMP has on that device. */
enum {
    EVERY_DEVICE = -1, /* a variable that lives on all of them */
    DEVICE_MEMORY = -2,
    PINNED_MEMORY = -3,
    CUDA_HANDLES = -4,
    CUDA_MAPPINGS = -5,
    OPENCL_WRITE_MAPS = -6,
    /* These hold objects. */
    DEVICES = -7,
    QUEUES = -8,
    BUFFERS = -9,
    ALLOCATIONS = -10,
    KERNELS = -11,
    RECORDINGS = -12,
};

#define FOR_EVER UINT64_MAX

struct mapped_range {
    const char *host;
    size_t bytes;
    int space;
    uint64_t references;
    union {
        uint64_t last_count; /* OpenMP counts a mapping once, however many clauses name it */
        uint64_t handle;     /* of CUDA's physical memory, or of the device that holds it */
        bool is_uncached;
    };
};

/* One that has a byte in common with the range, or NULL. */
struct mapped_range *range_find(int space, const void *host, size_t bytes);

/* NULL if memory is out, or it overlaps another. */
struct mapped_range *range_add(struct mapped_range range);

/* Accepts NULL. */
void range_remove(struct mapped_range *range);

/* Zeroed room for what is known of a handle, in place of any from before. NULL if memory is out. */
void *object_add(int space, const void *handle, size_t size);
void *object_find(int space, const void *handle);
void object_remove(int space, const void *handle);

/* The size of the pinned allocation at this address, if a kernel's use of it can cost much; or 0.
 */
size_t range_host_bytes(uint64_t address);

/* Keeps how much host memory each argument of a kernel stands for. */
void kernel_set_argument(const void *kernel, size_t index, size_t host_bytes);

/* Another may get its handle. This takes the lock itself. */
void kernel_forget(const void *kernel);

/* The event for its launch. */
struct event kernel_event(const void *kernel, uint32_t flags);

#endif
