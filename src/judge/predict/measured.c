#include "src/judge/predict/terms.h"

#include "src/model/cost.h"
#include "src/model/selector.h"

#include <math.h>
#include <string.h>

/* Smaller transfers and probes show their fixed costs, and little of the rates. */
#define LEAST_SIZE_FOR_RATES ((int64_t)MIB)
/* A transfer this small is nearly all latency. */
#define LARGEST_SIZE_FOR_LATENCY (4 * (int64_t)KIB)

static bool is_same_card(const struct record *left, const struct record *right)
{
    return left->card == right->card;
}

static bool is_named(const struct record *record, const struct selectors *selectors)
{
    for (const struct selector *selector = selectors->items;
         selector < selectors->items + selectors->count; selector++) {
        if (selector->kind <= SELECT_ALL || selector_is_uuid(selector, record->uuid) ||
            (selector->kind == SELECT_HOST && record_is_fallback(record)) ||
            (selector->kind == SELECT_INDEX && selector->index == record->index) ||
            (selector->kind == SELECT_ADDRESS && strcmp(selector->pci.text, record->pci) == 0))
            return true;
    }
    return false;
}

enum status measured_choose(const struct run *run, const char *device, const char *backend,
                            const struct record **chosen)
{
    const struct record *found = NULL;
    struct selectors selectors;

    TRY(selectors_parse(device, &selectors));
    if (run_is_diagnosis(run))
        return status_fail(STATUS_BAD_INPUT, "it is a diagnosis, which holds no rates; save a run "
                                             "with 'apertest -o run.json'");
    for (const struct record *record = run->records; record < run->records + run->count; record++) {
        if (!is_named(record, &selectors) ||
            (backend ? strcmp(backend, record->backend) != 0 : record->auxiliary == true))
            continue;
        if (found && !is_same_card(found, record))
            return status_fail(STATUS_BAD_INPUT,
                               "it holds several devices; choose one with --device, as in "
                               "--device=%s",
                               found->pci[0] ? found->pci : "0");
        found = found ? found : record;
    }
    if (!found)
        return status_fail(STATUS_BAD_INPUT, "it holds no device%s%s%s%s", device ? " " : "",
                           string_or(device, ""), backend ? " on " : "", string_or(backend, ""));
    *chosen = found;
    return STATUS_OK;
}

static bool is_transfer(const struct row *row)
{
    return row->experiment == EXPERIMENT_TRANSFER && row->together <= 1 && row_has_rate(row) &&
           row->size_bytes > 0 &&
           (row->direction == DIRECTION_H2D || row->direction == DIRECTION_D2H);
}

/* All terms come from one way of moving data: the copy engine and pinned memory, if they ran. */
static const struct row *choose_means(const struct record *record)
{
    const struct row *best = NULL;

    EACH_ROW (row, record) {
        if (is_transfer(row) &&
            (!best || row->mover < best->mover ||
             (row->mover == best->mover && row->host_memory < best->host_memory)))
            best = row;
    }
    return best;
}

/* The higher, the better a row shows a term. */
typedef double merit_function(const struct row *row);

static double by_bytes_timed(const struct row *row)
{
    return row->size_bytes >= LEAST_SIZE_FOR_RATES
               ? (double)row->size_bytes * fmax(1, (double)row->samples)
               : NAN;
}

static double by_smallness(const struct row *row)
{
    return row->size_bytes <= LARGEST_SIZE_FOR_LATENCY ? -(double)row->size_bytes : NAN;
}

static double by_probed_piece(const struct row *row)
{
    return row->model_link_gbps > 0 ? fmin((double)row->size_bytes, (double)row->window_bytes)
                                    : NAN;
}

struct transfer_kind {
    const struct record *record;
    const struct row *means;
    enum direction direction;
};

static const struct row *best_row(struct transfer_kind route, enum path path, merit_function *merit)
{
    const struct row *best = NULL;

    EACH_ROW (row, route.record) {
        if (is_transfer(row) && row->path == (int)path && row->direction == (int)route.direction &&
            row->mover == route.means->mover && row->host_memory == route.means->host_memory &&
            !isnan(merit(row)) && (!best || merit(row) > merit(best)))
            best = row;
    }
    return best;
}

/* The first source of a term stands. */
static void take(struct terms *terms, enum term_id id, struct transfer_kind route, double value,
                 const char *what)
{
    if (isnan(terms_get(terms, id, route.direction)->value))
        terms_set(terms, id, route.direction, value, TERM_MEASURED,
                  phrase_format("%s, by %s", what, route.record->backend).text);
}

static void take_probes(struct terms *terms, struct transfer_kind route, enum path path)
{
    const struct row *row = best_row(route, path, by_probed_piece);

    if (!row)
        return;
    take(terms, term_of_latency(path), route, row->model_latency_us,
         path_stages(path) ? "the smallest staged transfer" : "the smallest transfer");
    if (row->size_bytes < LEAST_SIZE_FOR_RATES)
        return;
    /* A cost of 0 was lost in the probe's noise. */
    if (row->model_overhead_us > 0)
        take(terms, term_of_piece(path), route, row->model_overhead_us, "each further piece");
    take(terms, TERM_DEVICE, route, 2 * row->model_device_copy_gbps, "a copy's reads and writes");
}

static double seconds_of(const struct row *row)
{
    return (double)row->size_bytes / row->gbps / 1e9;
}

static void take_link(struct terms *terms, struct transfer_kind route)
{
    const struct row *small = best_row(route, PATH_DIRECT, by_smallness);
    const struct row *large = best_row(route, PATH_DIRECT, by_bytes_timed);

    if (small && large)
        take(terms, TERM_LATENCY, route,
             (seconds_of(small) - (double)small->size_bytes / large->gbps / 1e9) * 1e6,
             "the smallest transfer");
    if (large)
        take(terms, TERM_LINK, route,
             cost_rate_gbps((size_t)large->size_bytes, seconds_of(large),
                            fmax(0, terms_get(terms, TERM_LATENCY, route.direction)->value)),
             "direct transfers");
    for (enum path path = PATH_CHUNKED; path <= PATH_OVERLAPPED; path++) {
        const struct row *row = best_row(route, path, by_bytes_timed);

        if (row)
            take(terms, TERM_LINK, route, row->model_link_gbps, "one large copy");
    }
}

/* The time of the smallest upload that `latency` made by the same means, alone or in a batch. */
static double update_us(struct transfer_kind route, enum path path, bool is_batched)
{
    const struct row *best = NULL;

    EACH_ROW (row, route.record) {
        if (row->experiment == EXPERIMENT_LATENCY && row_has_rate(row) && row->path == (int)path &&
            row->mover == route.means->mover && row->host_memory == route.means->host_memory &&
            (row->batch > 1) == is_batched && row->direction == DIRECTION_H2D &&
            !isnan(by_smallness(row)) && (!best || row->size_bytes < best->size_bytes))
            best = row;
    }
    return best ? best->time_ns / 1e3 : NAN;
}

/* Direct and staged updates were timed in turns, so they differ by just the second copy. */
static void take_updates(struct terms *terms, struct transfer_kind route)
{
    double second_copy =
        update_us(route, PATH_STAGED, false) - update_us(route, PATH_DIRECT, false);

    take(terms, TERM_LATENCY, route,
         terms_get(terms, TERM_STAGED_LATENCY, route.direction)->value - second_copy,
         "staged_latency_us less a second copy");
    take(terms, TERM_CHUNKED_PIECE, route, update_us(route, PATH_DIRECT, true),
         "a small upload in a batch");
}

static void take_pageable(struct terms *terms, struct transfer_kind route)
{
    route.means = &(struct row){.mover = MOVER_DMA, .host_memory = HOST_PAGEABLE};

    const struct row *large = best_row(route, PATH_DIRECT, by_bytes_timed);
    if (large)
        take(terms, TERM_PAGEABLE, route, large->gbps, "direct transfers");
}

static void take_transfers(struct terms *terms, const struct run *run, struct transfer_kind route)
{
    const struct record *own = route.record;

    for (enum path path = PATH_CHUNKED; path <= PATH_OVERLAPPED; path++)
        take_probes(terms, route, path);
    take_link(terms, route);
    take_updates(terms, route);
    take_pageable(terms, route);

    /* A back end that cannot overlap leaves that to an auxiliary record. */
    for (route.record = own + 1; route.record < run->records + run->count; route.record++) {
        if (route.record->auxiliary == true && is_same_card(route.record, own))
            take_probes(terms, route, PATH_OVERLAPPED);
    }
}

static void take_tiers(struct terms *terms, const struct record *record)
{
    EACH_ROW (row, record) {
        if (row->experiment == EXPERIMENT_SPILL && row->pattern == PATTERN_STREAM &&
            row->tier != NONE && row_has_rate(row))
            take(terms, row->tier == TIER_DEVICE ? TERM_DEVICE_READ : TERM_HOST_READ,
                 (struct transfer_kind){.record = record}, row->gbps, "a streaming kernel");
    }
}

static enum status note_condition(const struct run *run, const struct record *record,
                                  struct string_list *notes)
{
    if (run_lost_its_gpu(run))
        TRY(string_list_add(notes,
                            "A GPU's driver failed in the run, so these are the host's terms."));
    EACH_ITEM (finding, record->card->findings) {
        if (finding->measured || finding_result(finding) != RESULT_PASS)
            TRY(string_list_add(notes, phrase_format("The run found that the card %s, so its rates "
                                                     "may be off; 'apertest report' shows more.",
                                                     finding_cause(finding)->brief)
                                           .text));
    }
    return STATUS_OK;
}

enum status terms_from_run(const struct run *run, const struct record *record, struct terms *terms,
                           struct string_list *notes)
{
    const struct row *means = choose_means(record);

    terms->ceiling_gbps = record->link_gbps;
    if (record->diagnosis)
        terms->aperture_bytes = record->diagnosis->aperture_bytes;
    terms_set(terms, TERM_DEVICE_MEMORY, DIRECTION_H2D, (double)record->memory_bytes / (double)GIB,
              TERM_MEASURED, "all of it; a program gets less");
    take_tiers(terms, record);
    for (enum direction direction = 0; means && direction < DIRECTION_BOTH; direction++)
        take_transfers(terms, run, (struct transfer_kind){record, means, direction});

    if (record->kind == KIND_CPU || record->shares_host_memory == true)
        terms->caveat = "this device shares the host's memory, and the model knows no caches";
    else if (means && (means->mover != MOVER_DMA || means->host_memory != HOST_PINNED))
        terms->caveat = "the run has no transfers from pinned memory by the copy engine";
    else if (card_finding(record->card, CAUSE_BUSY))
        terms->caveat = "the model was checked on idle cards";
    return note_condition(run, record, notes);
}
