#include "src/model/row.h"

#include "src/io/clean.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_SIZE_TO_FILL_LINK (64 * (int64_t)MIB)
#define PATH_NAMES "direct", "chunked", "staged", "overlapped", "scattered"
#define EXPERIMENT_KEY(id, name, key) key,

const char *const experiment_names[] = {EXPERIMENTS(EXPERIMENT_KEY) NULL};
const char *const path_names[] = {PATH_NAMES, NULL};
const char *const beside_names[] = {PATH_NAMES, "nothing", NULL};
const char *const direction_names[] = {"h2d", "d2h", "both", NULL};
const char *const host_memory_names[] = {"pinned", "pageable", "bounced", NULL};
const char *const mover_names[] = {"dma", "cpu", "kernel", NULL};
const char *const pattern_names[] = {"stream", "random", "chase", "copy", NULL};
const char *const tier_names[] = {"device", "host", NULL};
const char *const spill_by_names[] = {"apertest", "driver", NULL};
const char *const outcome_names[] = {"refused", "failed-at-use",  "placed-in-host",
                                     "paged",   "no-slower-tier", NULL};
const char *const idiom_names[] = {
    "memcpy", "map-to", "map-tofrom", "update",      "update-nowait", "resident", "pieces",
    "packed", "rect",   "in-place",   "device-pass", "host-pass",     NULL};
const char *const route_names[] = {"same-device", "switch",        "root-port", "host-bridge",
                                   "numa-node",   "between-nodes", NULL};
const char *const row_status_names[] = {"ok", "unsupported", "failed", NULL};

#define INTEGER(member) FIELD(struct row, member, FIELD_INTEGER, NULL)
#define REAL(member) FIELD(struct row, member, FIELD_REAL, NULL)
#define NAME(member, names) FIELD(struct row, member, FIELD_NAME, names)
#define FLAG(member) FIELD(struct row, member, FIELD_FLAG, NULL)
#define TEXT(member) FIELD(struct row, member, FIELD_TEXT, NULL)
/* Rows are the same cell if they agree in all of these. */
#define CELL_FIELD(member, ...)                                                                    \
    FIELD_AT(struct row, member, .size = sizeof MEMBER_OF(struct row, member), .identifies = true, \
             __VA_ARGS__)
#define CELL_INTEGER(member) CELL_FIELD(member, .type = FIELD_INTEGER)
#define CELL_NAME(member, spelling) CELL_FIELD(member, .type = FIELD_NAME, .names = (spelling))

/* In the order of the CSV columns, so new fields go last. */
const struct field row_fields[] = {
    CELL_NAME(experiment, experiment_names),
    CELL_NAME(path, path_names),
    CELL_NAME(direction, direction_names),
    CELL_NAME(host_memory, host_memory_names),
    CELL_NAME(mover, mover_names),
    CELL_INTEGER(size_bytes),
    CELL_INTEGER(window_bytes),
    NAME(status, row_status_names),
    TEXT(reason),
    FLAG(verified),
    INTEGER(samples),
    REAL(gbps),
    REAL(gbps_low),
    REAL(gbps_high),
    REAL(confidence),
    REAL(predicted_gbps),
    REAL(link_share),
    INTEGER(pieces),
    INTEGER(staging_bytes),
    INTEGER(threads),
    TEXT(cpu_copy),
    REAL(model_link_gbps),
    REAL(model_device_copy_gbps),
    REAL(model_overhead_us),
    CELL_NAME(beside, beside_names),
    FLAG(read_plus_write),
    REAL(transfer_gbps),
    REAL(coverage),
    REAL(loss_gbps),
    REAL(loss_percent),
    REAL(loss_per_byte),
    REAL(predicted_loss_per_byte),
    CELL_NAME(pattern, pattern_names),
    CELL_NAME(tier, tier_names),
    CELL_NAME(spill_by, spill_by_names),
    NAME(outcome, outcome_names),
    CELL_INTEGER(capacity_bytes),
    FLAG(capacity_imposed),
    REAL(working_set_percent),
    CELL_INTEGER(working_set_bytes),
    INTEGER(spilled_bytes),
    REAL(slowdown),
    REAL(latency_ns),
    REAL(time_ns),
    REAL(time_ns_low),
    REAL(time_ns_high),
    REAL(time_ns_p99),
    REAL(ratio),
    REAL(ratio_low),
    REAL(ratio_high),
    LIST_FIELD(struct row, sample_gbps, .type = FIELD_REAL),
    REAL(model_latency_us),
    CELL_INTEGER(batch),
    CELL_NAME(idiom, idiom_names),
    CELL_INTEGER(peer_index),
    TEXT(peer_pci),
    FLAG(peer_access),
    CELL_INTEGER(together),
    NAME(route, route_names),
    TEXT(route_name),
    {0},
};

static void (*observer)(const struct row_list *list, size_t first);

void row_lists_observe(void (*on_change)(const struct row_list *list, size_t first))
{
    observer = on_change;
}

void row_list_revise(const struct row_list *list, size_t first)
{
    if (observer)
        observer(list, first);
}

enum status row_list_add(struct row_list *list, const struct row *rows, size_t count)
{
    if (count == 0)
        return STATUS_OK;

    struct row *items = reallocarray(list->items, list->count + count, sizeof *items);
    if (!items)
        return status_out_of_memory();
    memcpy(items + list->count, rows, count * sizeof *rows);
    list->items = items;
    list->count += count;
    row_list_revise(list, list->count - count);
    return STATUS_OK;
}

struct row row_blank(enum experiment experiment)
{
    struct row row = {0};

    fields_clear(row_fields, &row);
    row.experiment = (int)experiment;
    row.status = ROW_OK;
    row.verified = false;
    row.samples = 0;
    return row;
}

void row_set_time(struct row *row, double bytes)
{
    row->time_ns = bytes / row->gbps;
    row->time_ns_low = bytes / row->gbps_high;
    row->time_ns_high = bytes / row->gbps_low;
}

void row_reject(struct row *row, enum row_status status, const char *reason)
{
    row->status = (int)status;
    row->verified = false;
    row->samples = 0;
    row->gbps = row->gbps_low = row->gbps_high = row->confidence = NAN;
    row->ratio = row->ratio_low = row->ratio_high = NAN;
    free(row->sample_gbps.items);
    row->sample_gbps = (struct real_list){0};
    text_copy_clean(row->reason, sizeof row->reason, reason);
}

bool row_fills_link(const struct row *row)
{
    return row->experiment == EXPERIMENT_TRANSFER && row->path == PATH_DIRECT &&
           row->mover == MOVER_DMA && row->host_memory == HOST_PINNED && row->together <= 1 &&
           row->direction != DIRECTION_BOTH && row->size_bytes >= LEAST_SIZE_TO_FILL_LINK;
}

double row_best_gbps(const struct row *row)
{
    if (!row_has_rate(row))
        return NAN;

    double best = fmax(row->gbps, row->gbps_high);
    EACH_ITEM (sample, row->sample_gbps)
        best = fmax(best, *sample);
    return best;
}

int64_t row_window_used(const struct row *row)
{
    bool shrunk = row->mover == MOVER_CPU && row->pieces > 1 && row->staging_bytes > 0 &&
                  row->staging_bytes < row->window_bytes && row->staging_bytes < row->size_bytes;

    return shrunk ? row->staging_bytes : row->window_bytes;
}

bool row_same_cell(const struct row *left, const struct row *right)
{
    return fields_order(row_fields, left, right) == 0;
}

struct ratio row_unpaired_ratio(const struct row *row, const struct row *other)
{
    bool few = isless(row->confidence, ROW_LEAST_CONFIDENCE) ||
               isless(other->confidence, ROW_LEAST_CONFIDENCE);
    double gap = few ? ROW_GAP_WITH_FEW_SAMPLES : 1;

    return (struct ratio){row->gbps / other->gbps, row->gbps_low / other->gbps_high / gap,
                          row->gbps_high / other->gbps_low * gap};
}

struct ratio row_ratio(const struct row *row, const struct row *reference)
{
    if (row->ratio > 0)
        return (struct ratio){row->ratio, row->ratio_low, row->ratio_high};
    return row_unpaired_ratio(row, reference);
}

bool row_differs(const struct row *left, const struct row *right)
{
    struct ratio ratio = row_unpaired_ratio(left, right);

    return isless(ratio.high, 1) || isgreater(ratio.low, 1);
}
