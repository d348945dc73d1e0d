#include "offload/watch/queued.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MOST_PENDING 4096
#define MOST_MISSES 16
#define RECENT_UPLOADS 256
/* CUDA's devices have their own numbers, below this. */
#define FIRST_DEVICE 64
/* A wait that is longer than this has found the work still running. */
#define LONG_WAIT (200 * MICROSECOND)
#define SHORT_GAP (20 * MICROSECOND)
/* Copies that are timed together share the time by their sizes, and this for each. */
#define FIXED_COST_BYTES (16 * KIB)

static struct queued_work pending[MOST_PENDING];
static size_t pending_count;
static size_t downloads; /* with content to compare */
static pid_t owner;
static PER_THREAD uint64_t last_miss;

uint8_t queued_new_device(void)
{
    static uint8_t count;

    return (uint8_t)(FIRST_DEVICE + count++ % FIRST_DEVICE);
}

void queued_describe(struct queued_work *work, struct copy_side source, struct copy_side target)
{
    struct event *event = &work->event;
    struct copy_side host = source.is_host ? source : target;

    if (source.is_host == target.is_host || event->bytes == 0) {
        event->kind = source.is_host || event->bytes == 0 ? EVENT_NONE : EVENT_DEVICE_COPY;
        return;
    }
    event->kind = source.is_host ? EVENT_UPLOAD : EVENT_DOWNLOAD;
    if (!(event->flags & FLAG_SHARED) && !host.is_runtimes)
        event->flags |= host.is_pinned ? FLAG_PINNED : FLAG_PAGEABLE;
    /* The program may learn unseen that the copy is done, and free the memory. */
    work->content =
        (struct content){host.address, (uintptr_t)(source.is_host ? target : source).address, true};
    if (event->flags & FLAG_PAGEABLE && event->bytes > SMALL_COPY_BYTES &&
        content_is_first_use(host.address, event->bytes))
        event->flags |= FLAG_FIRST_USE;
}

/* Leaves a gap, for close_gaps(). */
static void finish(struct queued_work *work, bool has_come)
{
    downloads -= work->content.host != NULL;
    if (has_come)
        content_compare(&work->event, work->content);
    if (work->event.kind != EVENT_NONE && (work->event.start || work->event.match))
        watch_emit(&work->event);
    /* Work with no time of its own still shows that the program had begun, and not yet ended. */
    if (work->event.kind != EVENT_NONE && !work->event.start)
        watch_emit(&(struct event){EVENT_KERNEL, .start = work->called, .end = work->called});
    work->queue = NULL;
}

static void close_gaps(void)
{
    size_t kept = 0;

    for (size_t index = 0; index < pending_count; index++) {
        if (pending[index].queue && kept++ != index)
            pending[kept - 1] = pending[index];
    }
    pending_count = kept;
}

static void give_up_oldest(size_t count)
{
    for (struct queued_work *work = pending; work < pending + count; work++) {
        if (work->read_times)
            work->read_times(work, true);
        if (!work->event.start && work->event.kind != EVENT_NONE)
            watch_unseen(UNSEEN_LIST_TIME);
        finish(work, false);
    }
    close_gaps();
}

void queued_poll(void)
{
    size_t misses = 0;

    for (struct queued_work *work = pending;
         work < pending + pending_count && (misses < MOST_MISSES || downloads > 0); work++) {
        if (misses >= MOST_MISSES && !work->content.host)
            continue;
        if (work->read_times && work->read_times(work, false))
            finish(work, true);
        else
            misses++;
    }
    close_gaps();
}

/* What an earlier download will leave there cannot be read any more, nor has it come yet. */
static bool overtakes_download(const struct queued_work *copy)
{
    uintptr_t start = (uintptr_t)copy->content.host;
    bool overtakes = false;

    for (struct queued_work *work = pending; downloads > 0 && work < pending + pending_count;
         work++) {
        uintptr_t other = (uintptr_t)work->content.host;

        if (other && start < other + work->event.bytes && other < start + copy->event.bytes) {
            work->content.host = NULL;
            downloads--;
            overtakes = true;
        }
    }
    return overtakes;
}

/* Only the device can have changed it since, and has not done so yet. */
static bool is_again_in_submission(const struct queued_work *upload)
{
    static uint64_t submitted[RECENT_UPLOADS];
    uint64_t *last = &submitted[mix(0, (uintptr_t)upload->content.host) % RECENT_UPLOADS];
    uint64_t key = mix(upload->called, (uintptr_t)upload->content.host);
    bool is_again = *last == key;

    *last = key;
    return is_again;
}

void queued_forget_downloads(void)
{
    if (!watch_enter())
        return;
    for (size_t index = 0; downloads > 0 && index < pending_count; index++)
        pending[index].content.host = NULL;
    downloads = 0;
    watch_leave();
}

void queued_add(struct queued_work work)
{
    struct event counted = work.event;

    if (pending_count == MOST_PENDING) {
        queued_poll();
        give_up_oldest(pending_count - size_min(pending_count, MOST_PENDING * 3 / 4));
    }
    owner = owner ? owner : getpid();
    if (work.event.bytes < LEAST_COMPARED_BYTES)
        work.content.host = NULL;
    if (work.content.host && !overtakes_download(&work) && counted.kind == EVENT_UPLOAD &&
        !is_again_in_submission(&work))
        content_compare(&counted, work.content);
    if (is_kernel(&counted)) {
        watch_note_kernel();
        watch_emit(&counted);
    } else if (counted.kind != EVENT_NONE) {
        watch_count(&counted);
    }
    work.event.count = 0;
    work.event.flags |= counted.flags & FLAG_FOLLOWS;
    work.content.host = counted.kind == EVENT_DOWNLOAD ? work.content.host : NULL;
    downloads += work.content.host != NULL;
    pending[pending_count++] = work;
}

static uint64_t weight_of(const struct event *event)
{
    return event->kind <= EVENT_DEVICE_COPY ? event->bytes + FIXED_COST_BYTES : 0;
}

/* Of the work in `last`'s queue up to it. With a kernel among it, all the time is that kernel's. */
static void share_time(struct queued_work *last, uint64_t end)
{
    struct queued_work *kernel = NULL;
    uint64_t start = 0;
    uint64_t weight = 0;
    uint64_t done = 0;

    for (struct queued_work *work = pending; work <= last; work++) {
        if (work->queue != last->queue || work->event.kind == EVENT_NONE)
            continue;
        start = start ? start : work->called;
        weight += weight_of(&work->event);
        if (is_kernel(&work->event) && (!kernel || work->event.bytes > kernel->event.bytes))
            kernel = work;
    }
    for (struct queued_work *work = pending; work <= last && start < end; work++) {
        if (work->queue != last->queue || (kernel ? work != kernel : !weight_of(&work->event)))
            continue;
        work->event.start =
            start + (kernel ? 0 : (uint64_t)((__uint128_t)(end - start) * done / weight));
        done += weight_of(&work->event);
        work->event.end =
            kernel ? end : start + (uint64_t)((__uint128_t)(end - start) * done / weight);
    }
}

static void finish_up_to(struct queued_work *last, bool is_all_done, uint64_t since, uint64_t now)
{
    const void *queue = last->queue;

    if (now - since > LONG_WAIT ||
        since < size_max(last->returned, last_miss) + size_max(SHORT_GAP, now - since))
        share_time(last, now);
    for (struct queued_work *work = pending; work < pending + pending_count; work++) {
        if (work->queue != queue)
            continue;
        if (work > last) {
            work->called = size_max(work->called, now);
            continue;
        }
        if (!work->event.start && work->event.kind != EVENT_NONE)
            watch_unseen(UNSEEN_LIST_TIME);
        finish(work, is_all_done || work == last);
    }
}

void queued_waited(const void *queue, const void *signal, uint64_t value, uint64_t since)
{
    uint64_t now = watch_now();

    for (size_t index = pending_count; index-- > 0;) {
        struct queued_work *work = &pending[index];

        if (work->queue && !work->read_times &&
            (signal  ? work->signal == signal && work->value <= value
             : queue ? work->queue == queue
                     : work->event.device == value))
            finish_up_to(work, !signal || work->follows_all, since, now);
    }
    close_gaps();
}

void queued_after_wait(bool is_done, const void *queue, const void *signal, uint64_t value,
                       uint64_t since)
{
    if (!is_done) {
        last_miss = watch_now();
    } else if (watch_enter()) {
        queued_waited(queue, signal, value, since);
        watch_leave();
    }
}

void recording_add(struct recording *recording, const void *item, size_t size)
{
    if (recording->count == recording->room) {
        char *items = reallocarray(recording->items, 2 * recording->room + 4, size);

        if (!items) {
            watch_unseen(UNSEEN_LOST_EVENTS);
            return;
        }
        recording->items = items;
        recording->room = 2 * recording->room + 4;
    }
    memcpy(recording->items + recording->count++ * size, item, size);
}

void recording_remove(const void *handle)
{
    const struct recording *recording = object_find(RECORDINGS, handle);

    if (recording)
        free(recording->items);
    object_remove(RECORDINGS, handle);
}

/* The runtime may be gone by now, so it is asked nothing. */
__attribute__((destructor)) static void on_unload(void)
{
    for (size_t index = 0; getpid() == owner && index < pending_count; index++) {
        if (pending[index].event.kind != EVENT_NONE)
            watch_unseen(UNSEEN_LIST_TIME);
    }
}
