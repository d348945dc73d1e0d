/*
 * One measurement. Every output form is drawn from rows, and one table of fields maps them to
 * JSON and CSV. Sizes are bytes and rates are GB/s (10^9 bytes) of payload. What is not known or
 * does not apply is NONE in an integer or a name, NAN in a real, and empty in a text.
 */
#ifndef APERTEST_MODEL_ROW_H
#define APERTEST_MODEL_ROW_H

#include "offload/base/route.h"
#include "src/model/experiments.h"
#include "src/model/field.h"
#include "src/model/statistics.h"

#include <stdbool.h>
#include <stdint.h>

enum path {
    PATH_DIRECT,
    PATH_CHUNKED,
    PATH_STAGED,
    PATH_OVERLAPPED,
    PATH_SCATTERED,
    PATH_COUNT
};
#define BESIDE_NOTHING PATH_COUNT /* `beside` is a path, or this */
enum direction {
    DIRECTION_H2D,
    DIRECTION_D2H,
    DIRECTION_BOTH,
    DIRECTION_COUNT
};
enum host_memory {
    HOST_PINNED,
    HOST_PAGEABLE,
    HOST_BOUNCED,
    HOST_MEMORY_COUNT
};
enum mover {
    MOVER_DMA,
    MOVER_CPU,
    MOVER_KERNEL,
    MOVER_COUNT
};
enum pattern {
    PATTERN_STREAM,
    PATTERN_RANDOM,
    PATTERN_CHASE,
    PATTERN_COPY
};
enum tier {
    TIER_DEVICE,
    TIER_HOST,
    TIER_COUNT
};
enum spill_by {
    SPILL_BY_APERTEST,
    SPILL_BY_DRIVER
};
enum outcome {
    OUTCOME_REFUSED,
    OUTCOME_FAILED_AT_USE,
    OUTCOME_PLACED_IN_HOST,
    OUTCOME_PAGED,
    OUTCOME_NO_SLOWER_TIER,
};
enum idiom {
    IDIOM_MEMCPY,
    IDIOM_MAP_TO,
    IDIOM_MAP_TOFROM,
    IDIOM_UPDATE,
    IDIOM_UPDATE_NOWAIT,
    IDIOM_RESIDENT,
    IDIOM_PIECES,
    IDIOM_PACKED,
    IDIOM_RECT,
    IDIOM_IN_PLACE,
    IDIOM_DEVICE_PASS,
    IDIOM_HOST_PASS,
};
enum row_status {
    ROW_OK,
    ROW_UNSUPPORTED,
    ROW_FAILED
};

/* The spelling of each enumeration, ended by NULL. */
extern const char *const experiment_names[];
extern const char *const path_names[];
extern const char *const beside_names[];
extern const char *const direction_names[];
extern const char *const host_memory_names[];
extern const char *const mover_names[];
extern const char *const pattern_names[];
extern const char *const tier_names[];
extern const char *const spill_by_names[];
extern const char *const outcome_names[];
extern const char *const idiom_names[];
extern const char *const route_names[];
extern const char *const row_status_names[];

struct row {
    int experiment;
    int path;
    int direction;
    int host_memory;
    int mover;
    int64_t size_bytes; /* in each direction */
    int64_t window_bytes;
    int status;
    char reason[320];
    int verified;

    int64_t samples;
    double gbps; /* the median, and the interval around it */
    double gbps_low;
    double gbps_high;
    double confidence; /* of that interval: 0.95 or more from six samples up */
    double predicted_gbps;
    double link_share;            /* of the PCIe link's ceiling */
    struct real_list sample_gbps; /* in the order taken; owned by the list that the row is put in */

    double ratio; /* to the rate of its reference, from paired rounds, and its 95% interval */
    double ratio_low;
    double ratio_high;

    double time_ns; /* where the figure is the time of one step: the median and its interval */
    double time_ns_low;
    double time_ns_high;
    double time_ns_p99;
    int64_t batch; /* updates for each wait */

    int64_t pieces;
    int64_t staging_bytes; /* the device memory that staging really used */
    int64_t threads;       /* where the CPU copies */
    char cpu_copy[16];
    double model_link_gbps;
    double model_device_copy_gbps;
    double model_overhead_us;
    double model_latency_us;

    int beside;
    int read_plus_write;  /* the kernel's rates count its reads and its writes, not payload */
    double transfer_gbps; /* beside the kernel */
    double coverage;      /* the share of the kernel's time with a transfer in flight */
    double loss_gbps;
    double loss_percent;
    double loss_per_byte;
    double predicted_loss_per_byte;

    int pattern;
    int tier; /* set on the rows that measure one tier by itself */
    int spill_by;
    int outcome;
    int64_t capacity_bytes;
    int capacity_imposed;
    double working_set_percent;
    int64_t working_set_bytes;
    int64_t spilled_bytes;
    double slowdown;
    double latency_ns;

    int idiom;

    /*
     * A peer row copies from its record's device to this one. Its path is direct, staged, or NONE
     * for the runtime's own copy where that reports no direct route. Small copies have `time_ns`.
     */
    int64_t peer_index;
    char peer_pci[20];
    int peer_access; /* whether the runtime reports a direct route */
    int64_t
        together; /* devices that were transferring; 1 in the row that others are held against */
    int route;    /* between the two peers, or among the devices that were transferring */
    char route_name[ROUTE_NAME_SIZE]; /* the address or number of what they share */
};

extern const struct field row_fields[];

/* Start from zero, and free `items` at the end. */
struct row_list {
    struct row *items;
    size_t count;
};

enum status row_list_add(struct row_list *list, const struct row *rows, size_t count);

/* Says that the rows from `first` on have changed since they were added. */
void row_list_revise(const struct row_list *list, size_t first);

/* Has a function called after either of those in this process, to pass finished rows on. */
void row_lists_observe(void (*on_change)(const struct row_list *list, size_t first));

/* A row of the experiment with everything else unknown. */
struct row row_blank(enum experiment experiment);

/* Gives the rate as a time too: that of one step, which moves this many bytes. */
void row_set_time(struct row *row, double bytes);

void row_reject(struct row *row, enum row_status status, const char *reason);

static inline bool row_has_rate(const struct row *row)
{
    return row && row->status == ROW_OK && row->verified != false && row->gbps > 0;
}

/* Whether it is a transfer that should get all that the link can carry. */
bool row_fills_link(const struct row *row);

/* Its fastest sample, or NAN if it has no rate. */
double row_best_gbps(const struct row *row);

/* A real aperture may have had less room than was asked for. */
int64_t row_window_used(const struct row *row);

/* Whether both rows measure the same thing, so that their rates can be compared. */
bool row_same_cell(const struct row *left, const struct row *right);

/* From the two rates' intervals, for rows that were not sampled as a pair. */
struct ratio row_unpaired_ratio(const struct row *row, const struct row *other);

/* A row's rate over that of its reference. Old runs have no paired ratio, and get the other. */
struct ratio row_ratio(const struct row *row, const struct row *reference);

/* Under five samples an interval says little about the noise, so only a wide gap counts. */
#define ROW_LEAST_CONFIDENCE 0.9
#define ROW_GAP_WITH_FEW_SAMPLES 1.5

/* Whether the two rates differ by more than noise: their intervals do not meet. */
bool row_differs(const struct row *left, const struct row *right);

#endif
