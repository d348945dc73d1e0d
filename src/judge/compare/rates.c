/*
 * The rule for rates. Other traffic only ever slows a machine, so a side is known by its best
 * sample, and only a few key rates are judged: the links, device memory, and the middle of all
 * rates.
 */
#include "src/judge/compare/parts.h"

#include <math.h>
#include <stdlib.h>

/* How far the best sample may lie above the median, for a side that is steady, or of any use. */
#define STEADY 1.01
#define TOO_NOISY 1.25
#define RUNS_TO_TRUST 3
/* However a side scatters, a fall of a fifth must be caught. */
#define ALWAYS_SURE_PERCENT 19
/* Of its ceiling, a link that nothing disturbs gets more than this. */
#define CROWDED_SHARE 0.75
/* What the host sets, such as copies from pageable memory, moves this far with its load. */
#define LOAD_PERCENT 30
/* Keeps a ratio that is exactly on the tolerance from falling outside it by rounding. */
#define ROUNDING 1e-9

/* Sorts the values, of which there must be one. */
static double median_of(double *values, size_t count)
{
    qsort(values, count, sizeof *values, order_reals);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

struct best best_of(const struct row *row)
{
    if (!row_has_rate(row))
        return (struct best){0};

    double gbps = row_best_gbps(row);
    return (struct best){gbps, gbps / row->gbps, 1, row->samples >= RUNS_TO_TRUST};
}

struct best best_of_both(struct best left, struct best right)
{
    struct best best = left.gbps >= right.gbps ? left : right;

    best.runs = size_max(left.runs, right.runs);
    return best;
}

static int key_of(const struct record *record, const struct row *row)
{
    struct row plain = *row;

    plain.together = 1;
    plain.direction = DIRECTION_H2D;
    if (record->kind == KIND_CPU || record->shares_host_memory == true || row->mover == MOVER_CPU) {
        plain.mover = MOVER_DMA;
        plain.host_memory = HOST_PINNED;
        return row_fills_link(&plain) ? KEY_COPY : NONE;
    }
    if (row->experiment == EXPERIMENT_SPILL)
        return row->pattern == PATTERN_STREAM && row->path == NONE && row->tier != TIER_HOST &&
                       row->spill_by != SPILL_BY_DRIVER && row->spilled_bytes <= 0
                   ? KEY_MEMORY
                   : NONE;
    if (row->experiment == EXPERIMENT_PEER)
        return row->path == PATH_DIRECT && row->peer_access != false ? KEY_PEER : NONE;
    return row_fills_link(&plain) ? KEY_LINK : NONE;
}

static double fall_between(double from, double to)
{
    return 100 * (1 - to / from);
}

static void judge_key_rate(struct key_rate *key, struct best reference, struct best best,
                           double tolerance, double least_sure)
{
    bool fell = best.gbps < reference.gbps;
    double fall = fall_between(fmax(best.gbps, reference.gbps), fmin(best.gbps, reference.gbps));

    key->is_scattered |= fmax(best.above_median, reference.above_median) > TOO_NOISY;
    key->ratio = best.gbps / reference.gbps;
    key->noise_percent = least_sure;
    if (fall > least_sure + ROUNDING && (fell || !key->is_scattered))
        key->verdict = fell ? CHANGE_SLOWER : CHANGE_FASTER;
    else if (fall > tolerance + ROUNDING || key->is_scattered)
        key->verdict = CHANGE_NOISE;
    else
        key->verdict = CHANGE_SAME;
}

static void judge_by_load(struct key_rate *key, struct best reference, struct best best,
                          double tolerance)
{
    judge_key_rate(key, reference, best, 2 * tolerance, fmax(LOAD_PERCENT, tolerance));
}

/* Sizes may differ between releases, and any large transfer shows the link. */
static bool shows_key_rate(const struct subject *subject, const struct change *change,
                           const struct key_rate *key)
{
    const struct row *row = change->row;

    return (change_has_ratio(change) ||
            (change->verdict == CHANGE_UNLIKE && change->other_release && change->best.gbps > 0 &&
             change->reference_best.gbps > 0)) &&
           key_of(subject->device.record, row) == key->kind &&
           (!key->row ||
            (row->direction == key->row->direction && row->together == key->row->together &&
             row->peer_index == key->row->peer_index));
}

static void take_verdict(struct change *change, const struct key_rate *key)
{
    change->is_judged = true;
    change->noise_percent = key->noise_percent;
    if (change->verdict == CHANGE_NOISE && (change->ratio < 1) == (key->ratio < 1) &&
        (key->verdict == CHANGE_SLOWER || key->verdict == CHANGE_FASTER))
        change->verdict = key->verdict;
}

/* The subjects of one run. */
struct span {
    struct subject *items;
    size_t count;
};

#define EACH_CHANGE_OF_CARD(change, member, span, lead)                                            \
    EACH_ITEM (member, span)                                                                       \
        if ((member)->device.record->card == (lead)->device.record->card)                          \
            EACH_ITEM (change, (member)->changes)

/* Traffic that scatters the samples may have slowed even the best of them as much again. */
static double least_sure_fall(const struct best *slower, double tolerance)
{
    if (slower->runs >= RUNS_TO_TRUST || (slower->has_samples && slower->above_median <= STEADY))
        return tolerance;
    return fmax(2 * tolerance,
                fmin(tolerance + 100 * (slower->above_median - 1), ALWAYS_SURE_PERCENT));
}

static void gather_sides(struct span run, const struct subject *lead, const struct key_rate *key,
                         struct best sides[2])
{
    sides[0] = sides[1] = (struct best){0};
    EACH_CHANGE_OF_CARD(change, member, run, lead)
    {
        if (shows_key_rate(member, change, key)) {
            sides[0] = best_of_both(sides[0], change->reference_best);
            sides[1] = best_of_both(sides[1], change->best);
        }
    }
}

/* Other traffic never left the link alone on either side, so no sample speaks for the machine. */
static bool is_crowded(struct span run, const struct subject *lead)
{
    const struct card *card = lead->device.record->card;

    for (enum direction way = 0; card->link_scatters && way < DIRECTION_BOTH; way++) {
        struct key_rate key = {KEY_LINK, .row = record_link_row(lead->device.record, way)};
        struct best sides[2];

        gather_sides(run, lead, &key, sides);
        if (sides[0].gbps > 0 &&
            fmax(sides[0].gbps, sides[1].gbps) < CROWDED_SHARE * card->ceiling_gbps)
            return true;
    }
    return false;
}

static enum status add_key_rate(struct span run, struct subject *lead, struct key_rate key,
                                double tolerance)
{
    struct best sides[2];
    struct key_rate *added = LIST_ADD(&lead->key_rates);

    if (!added)
        return STATUS_NO_MEMORY;
    gather_sides(run, lead, &key, sides);
    key.is_scattered = key.kind == KEY_LINK && is_crowded(run, lead);
    if (key.kind == KEY_COPY || key.is_scattered)
        judge_by_load(&key, sides[0], sides[1], tolerance);
    else
        judge_key_rate(&key, sides[0], sides[1], tolerance,
                       least_sure_fall(&sides[sides[1].gbps < sides[0].gbps], tolerance));
    key.reference_gbps = sides[0].gbps;
    key.gbps = sides[1].gbps;
    key.direction = key.row->direction;
    if (key.kind == KEY_LINK)
        lead->headline.noise_percent = fmax(lead->headline.noise_percent, key.noise_percent);
    EACH_CHANGE_OF_CARD(change, member, run, lead)
    {
        if (shows_key_rate(member, change, &key))
            take_verdict(change, &key);
    }
    *added = key;
    return STATUS_OK;
}

/* Beside a key rate that is judged, this one can only prove a change, and never casts a doubt. */
static enum status add_middle(struct subject *subject, bool stands_alone, double tolerance)
{
    struct key_rate key = {KEY_MIDDLE, NONE, .gbps = NAN, .reference_gbps = NAN};
    size_t room = subject->changes.count;
    double *ratios = calloc(2 * room, sizeof *ratios);
    size_t count = 0;

    if (!ratios)
        return status_out_of_memory();
    EACH_ITEM (change, subject->changes) {
        if (!change_has_ratio(change))
            continue;
        ratios[count] = change->best.gbps / change->reference_best.gbps;
        ratios[room + count++] =
            fmax(change->best.above_median, change->reference_best.above_median);
    }

    struct best middle = {.gbps = median_of(ratios, count),
                          .above_median = median_of(ratios + room, count)};
    free(ratios);
    judge_by_load(&key, (struct best){.gbps = 1}, middle, tolerance);
    if (!stands_alone && key.verdict != CHANGE_SLOWER && key.verdict != CHANGE_FASTER)
        return STATUS_OK;
    EACH_ITEM (change, subject->changes) {
        if (change_has_ratio(change) && !change->is_judged)
            take_verdict(change, &key);
    }

    struct key_rate *added = LIST_ADD(&subject->key_rates);
    if (!added)
        return STATUS_NO_MEMORY;
    *added = key;
    return STATUS_OK;
}

static bool card_has_key_rate(struct span run, const struct subject *subject)
{
    EACH_ITEM (member, run) {
        if (member->device.record->card == subject->device.record->card &&
            member->key_rates.count > 0 && member->key_rates.items->kind < KEY_COPY)
            return true;
    }
    return false;
}

static enum status judge_run(struct span run, double tolerance)
{
    EACH_ITEM (subject, run) {
        EACH_ITEM (change, subject->changes) {
            if (change_has_ratio(change))
                change->verdict = 100 * fabs(change->ratio - 1) > tolerance + ROUNDING
                                      ? CHANGE_NOISE
                                      : CHANGE_SAME;
        }
    }
    EACH_ITEM (subject, run) {
        EACH_ITEM (change, subject->changes) {
            struct key_rate key = {.kind = change->row ? key_of(subject->device.record, change->row)
                                                       : NONE,
                                   .row = change->row};

            if (key.kind != NONE && !change->is_judged && shows_key_rate(subject, change, &key))
                TRY(add_key_rate(run, subject, key, tolerance));
        }
    }
    EACH_ITEM (subject, run) {
        if (subject->compared > 0)
            TRY(add_middle(subject, !card_has_key_rate(run, subject), tolerance));
    }
    return STATUS_OK;
}

enum status compare_rates(struct comparison *comparison)
{
    struct subject *subjects = comparison->devices.items;

    for (size_t first = 0, end = 0; first < comparison->devices.count; first = end) {
        while (end < comparison->devices.count && subjects[end].run == subjects[first].run)
            end++;
        TRY(judge_run((struct span){subjects + first, end - first}, comparison->tolerance_percent));
    }
    return STATUS_OK;
}
