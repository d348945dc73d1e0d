/*
 * Work that OpenCL, Level Zero or Vulkan has been given, until it is known to be done. It is
 * counted at once. Its time, and a download's content, follow. All need the lock.
 */
#ifndef APERTEST_OFFLOAD_WATCH_QUEUED_H
#define APERTEST_OFFLOAD_WATCH_QUEUED_H

#include "offload/watch/ranges.h"

struct queued_work {
    struct event event; /* of kind EVENT_NONE, if it only signals */
    struct content content;
    const void *queue;
    void *signal; /* an event, a fence or a semaphore that the program may wait for */
    uint64_t value;
    bool follows_all; /* once it is done, so is all before it in its queue */
    uint64_t called;
    uint64_t returned;

    /*
     * If the device tells the times. False while the work is not done. Otherwise, and if `is_last`,
     * it lets go of the signal.
     */
    bool (*read_times)(struct queued_work *work, bool is_last);
};

void queued_add(struct queued_work work);

/* Asks the device about work that has `read_times`. */
void queued_poll(void);

/*
 * For the rest: a wait that began at `since` has ended, for a signal, or else for a queue, or else
 * for the device whose number is `value`. What it waited for is timed as a whole, if it had to
 * wait.
 */
void queued_waited(const void *queue, const void *signal, uint64_t value, uint64_t since);

/* The same after a call that may have found the work not done. This takes the lock itself. */
void queued_after_wait(bool is_done, const void *queue, const void *signal, uint64_t value,
                       uint64_t since);

/* The program may learn unseen that they have come, and change them. This takes the lock itself. */
void queued_forget_downloads(void);

/* A number for a device that no other has. */
uint8_t queued_new_device(void);

/* One side of a copy. */
struct copy_side {
    const void *address; /* NULL if it must not be read */
    bool is_host;
    bool is_pinned;
    bool is_runtimes; /* so the program cannot pin it, and we cannot tell whether it is */
};

/* Sets the kind and the flags of a copy that has its size, and what may be read of it. */
void queued_describe(struct queued_work *work, struct copy_side source, struct copy_side target);

/* A list of commands, which counts each time that it runs. Its items are all of one size. */
struct recording {
    char *items;
    size_t count;
    size_t room;
};

void recording_add(struct recording *recording, const void *item, size_t size);

/* Forgets the object in RECORDINGS, which starts with a recording. */
void recording_remove(const void *handle);

#endif
