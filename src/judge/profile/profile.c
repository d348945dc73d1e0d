#include "src/judge/profile/profile.h"

#include "src/judge/predict/terms.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define LARGE_BYTES (4.0 * MIB)
/* Copies in a graph are taken to be at least this fast. */
#define LEAST_LINK_GBPS 30
/* A map allocates as it copies. At this many times the copying, that is what bounds a program. */
#define MOST_ALLOCATING 3

/* A typical share of the slowest link's ceiling, unless the program itself has got more. */
static double link_rate(const struct profile *profile)
{
    double ceiling = NAN;

    EACH_ITEM (device, profile->devices)
        ceiling = fmin(ceiling, device->ceiling_gbps);

    double gbps = LINK_TYPICAL_SHARE * ceiling;
    EACH_ITEM (site, profile->sites) {
        EACH_ITEM (group, site->sizes) {
            if (group->pinned == true && !group->batched && group->seconds > 0 &&
                (double)group->bytes >= LARGE_BYTES * (double)group->count)
                gbps = fmax(gbps, (double)group->bytes / group->seconds / 1e9);
        }
    }
    return gbps;
}

static void price_window(struct profile *profile, struct used_terms *model, size_t window)
{
    profile->window.bytes = (int64_t)window;
    profile->window.predicted_seconds = program_window_seconds(model, profile, window, true);
    if (!isnan(terms_get(&model->terms, TERM_DEVICE, DIRECTION_H2D)->low))
        snprintf(profile->window.assumption, sizeof profile->window.assumption,
                 "on a card whose memory does %d GB/s", TYPICAL_DEVICE_GBPS);
}

/* Starting up is no part of what bounds a program, unless it takes nearly all of its time. */
static int bound_of(const struct profile *profile)
{
    const struct totals *totals = &profile->totals;
    double moving = totals->exposed_copy_seconds + totals->allocation_seconds;
    double rest =
        totals->active_seconds - totals->comparing_seconds - moving - totals->kernel_seconds;
    double untimed_bytes = 0;

    EACH_ITEM (site, profile->sites)
        untimed_bytes += site_crosses_link(site) && !(site->seconds > 0) ? (double)site->bytes : 0;
    /* The copies in a graph may be what its time went on. */
    if (totals->modelled || isnan(moving) || (totals->copies <= 0 && totals->kernels <= 0) ||
        untimed_bytes / fmin(totals->link_gbps, LEAST_LINK_GBPS) / 1e9 >
            totals->kernel_seconds / 2 + moving)
        return NONE;
    if (fmax(moving, totals->kernel_seconds) <
            fmax(rest, (profile->program.seconds - totals->comparing_seconds) / 10) ||
        (moving > totals->kernel_seconds &&
         totals->allocation_seconds > MOST_ALLOCATING * totals->exposed_copy_seconds))
        return BOUND_BY_HOST;
    return moving > totals->kernel_seconds ? BOUND_BY_TRANSFERS : BOUND_BY_KERNELS;
}

static int64_t moved_by(const struct program_finding *finding)
{
    return cause_find(finding->cause) == &causes[CAUSE_REPEATED_ALLOCATION] ? 0 : finding->bytes;
}

static int order_findings(const void *first, const void *second)
{
    const struct program_finding *left = first;
    const struct program_finding *right = second;

    if (islessgreater(left->saving_seconds, right->saving_seconds))
        return left->saving_seconds > right->saving_seconds ? -1 : 1;
    if (isnan(left->saving_seconds) != isnan(right->saving_seconds))
        return isnan(left->saving_seconds) ? 1 : -1;
    if (moved_by(left) != moved_by(right))
        return moved_by(left) > moved_by(right) ? -1 : 1;
    return place_order(&left->place, &right->place);
}

enum status profile_judge(struct profile *profile, size_t window_bytes)
{
    struct used_terms model = {0};

    profile->totals.link_gbps = link_rate(profile);
    profile->totals.bound = bound_of(profile);
    terms_clear(&model.terms);
    terms_from_profile(profile, &model.terms);
    terms_assume_device_rate(&model.terms);
    terms_assume_rest(&model.terms);
    if (profile->program.pid == NONE) {
        price_window(profile, &model, window_bytes);
        TRY(waste_find(profile));
    }
    TRY(memory_judge(profile, &model));
    if (profile->findings.count > 0)
        qsort(profile->findings.items, profile->findings.count, sizeof *profile->findings.items,
              order_findings);
    if (profile->totals.modelled)
        profile->totals.saving_seconds = NAN;
    return STATUS_OK;
}

static const char *doubt_about(const struct profile *before, const struct profile *after)
{
    if (before->program.exit_status != after->program.exit_status || after->program.signal > 0)
        return "the program did not end well both times";
    if (before->totals.modelled != after->totals.modelled)
        return "only one of them ran on a device";
    if (after->totals.copies <= 0 && after->totals.kernels <= 0)
        return "nothing was seen of the second";
    return after->unseen.count > before->unseen.count ? "more of the second was not seen" : NULL;
}

struct profile_change profile_compare(const struct profile *before, const struct profile *after,
                                      double tolerance_percent)
{
    const struct totals *old = &before->totals;
    const struct totals *new = &after->totals;
    double tolerance = tolerance_percent / 100;
    int64_t fewer_bytes = totals_moved_bytes(old) - totals_moved_bytes(new);
    struct profile_change change = {
        before,
        after,
        before->program,
        after->program,
        *old,
        *new,
        .gained_seconds = before->program.seconds - after->program.seconds,
        .gained_copy_seconds = old->exposed_copy_seconds + old->allocation_seconds -
                               new->exposed_copy_seconds - new->allocation_seconds,
        .gained_bytes = fewer_bytes > 0 ? fewer_bytes : 0,
        .reason = doubt_about(before, after),
    };

    change.result = change.reason ? RESULT_UNCHECKED : RESULT_PASS;
    /* Times vary from run to run, and what a program moves does not. */
    if (!change.reason && ((double)-fewer_bytes > tolerance * (double)totals_moved_bytes(old) ||
                           (double)(new->copies - old->copies) > tolerance * (double)old->copies)) {
        change.result = RESULT_FAIL;
        change.reason = "the program moves more than it did";
    }
    return change;
}
