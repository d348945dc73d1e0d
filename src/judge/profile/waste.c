/*
 * Each finding claims time that no other does, so their savings add up. Pinning and sharing memory
 * are the exceptions: they are about the very copies that the others remove.
 */
#include "offload/base/size_text.h"
#include "src/io/phrase.h"
#include "src/judge/profile/profile.h"

#include <math.h>
#include <stdio.h>

/* Of the time from the first watched call to the last; or, with no times, of the bytes. */
#define LEAST_SHARE 0.02
/* Needless bytes are worth a note even if kernels hide them. */
#define NOTABLE_SHARE_OF_BYTES 0.1

#define FEWEST_ALLOCATIONS 3
/* Every target region allocates a small block of its own, which a small map only adds to. */
#define LEAST_MAPPED_BYTES (1.0 * MIB)

#define SMALL_BYTES ((int64_t)(64 * KIB))
#define FEWEST_SMALL_COPIES 100
/* A small copy between two kernels cannot be merged, and may well be needed. */
#define LEAST_SHARE_OF_LONE_COPIES 0.25

#define LEAST_PAGEABLE_BYTES (32.0 * MIB)
#define LEAST_SHARED_BYTES (1.0 * MIB)

/* The slowest that a CPU copies memory. */
#define LEAST_STAGING_GBPS 4
#define CALL_SECONDS 2e-6
#define LONGEST_SMALL_COPY_SECONDS 25e-6

struct waste_search {
    struct profile *profile;
    bool has_only_proofs;   /* all that was compared in full was the same */
    double removed_seconds; /* of copies */
};

static double mean_bytes(const struct size_group *group)
{
    return (double)group->bytes / (double)group->count;
}

bool waste_is_worth_time(const struct profile *profile, double seconds)
{
    return seconds >= LEAST_SHARE * profile->totals.active_seconds;
}

static double share_of_bytes(const struct profile *profile, double bytes)
{
    return bytes / (double)totals_moved_bytes(&profile->totals);
}

enum status waste_add(struct profile *profile, enum cause_id cause, const struct site *site,
                      struct waste waste, const char *text, const char *advice)
{
    struct program_finding *finding = LIST_ADD(&profile->findings);
    char whole[2 * STATUS_MESSAGE_SIZE];

    if (!finding)
        return STATUS_NO_MEMORY;
    *finding = (struct program_finding){
        .severity = !isnan(waste.seconds) && !waste_is_worth_time(profile, waste.seconds)
                        ? SEVERITY_NOTE
                    : waste.is_proven ? SEVERITY_FAULT
                                      : SEVERITY_DOUBT,
        .likely = !waste.is_proven,
        .count = llround(waste.count),
        .bytes = llround(waste.bytes),
        .saving_seconds = waste.seconds,
        .pass_seconds = NAN,
        .pass_slowdown = NAN,
    };
    if (!cause_is_alternative(&causes[cause]) && waste.seconds > 0)
        profile->totals.saving_seconds += waste.seconds;
    snprintf(whole, sizeof whole, "%s %s", text, advice);
    TRY(place_copy(&finding->place,
                   site ? &site->place : &(struct code_place){.line = NONE, .offset = NONE}));
    TRY(string_set(&finding->cause, causes[cause].id));
    TRY(string_set(&finding->advice, advice));
    return string_set(&finding->text, whole);
}

/* "147 copies of 32 MiB", or "147 copies, 4.6 GiB in all," if their sizes differ. */
static struct phrase phrase_copies(struct waste waste, const struct site *site)
{
    const char *about = waste.is_estimate ? "About " : "";
    long long count = llround(waste.count);
    double each = waste.bytes / waste.count;

    EACH_ITEM (group, site->sizes) {
        if (fabs(mean_bytes(group) - each) < 1 && group->bytes % group->count == 0)
            return phrase_format("%s%lld cop%s of %s", about, count, count == 1 ? "y" : "ies",
                                 SIZE_TEXT(llround(each)));
    }
    return phrase_format("%s%lld copies, %s in all,", about, count, SIZE_TEXT(waste.bytes));
}

/*
 * CuPy and JAX first copy an upload into a pinned buffer of their own, with no call. That is taken
 * to be what the device waits for just before it, as far as such a copy can take so long.
 */
static double cost_of(const struct site *site, const struct size_group *group)
{
    bool is_staged = (site->dialect == DIALECT_CUPY || site->dialect == DIALECT_JAX) &&
                     site->kind == SITE_UPLOADS && group->pinned == true;

    return group->exposed_seconds +
           (is_staged ? fmin(group->idle_seconds, (double)group->bytes / LEAST_STAGING_GBPS / 1e9)
                      : 0);
}

/*
 * The runtime's own small copy can take far longer in a region that maps large arrays, probably
 * since it waits for them. That time goes when the maps do.
 */
static double wait_behind(const struct profile *profile, const struct site *site)
{
    EACH_ITEM (own, profile->sites) {
        if (own->runtime && own->kind == site->kind && place_order(&own->place, &site->place) == 0)
            return fmax(0, own->exposed_seconds - (double)own->count * LONGEST_SMALL_COPY_SECONDS);
    }
    return 0;
}

/* Some were the same and some not, or none was compared in full where others differed. */
static bool is_in_doubt(const struct waste_search *search, const struct repeated_copies *repeats)
{
    int64_t proofs = repeats->same + repeats->different;

    return proofs == 0 ? !search->has_only_proofs
                       : proofs < repeats->copies && repeats->same > 0 && repeats->different > 0;
}

/* What was compared in full speaks for what was only sampled, and that for the rest. */
static struct waste repeats_in(const struct waste_search *search, const struct site *site,
                               const struct size_group *group, enum repeat_kind kind)
{
    const struct repeated_copies *repeats = &group->repeats[kind];
    int64_t proofs = repeats->same + repeats->different;

    if (repeats->copies == 0)
        return (struct waste){0};

    double share = proofs > 0 ? (double)repeats->same / (double)proofs : search->has_only_proofs;
    share *= (double)group->bytes / (double)group->sampled_bytes;

    double bytes = share * (double)repeats->bytes;
    return (struct waste){share * (double)repeats->copies, bytes,
                          cost_of(site, group) * bytes / (double)group->bytes +
                              (kind == REPEAT_SENT_BACK ? share * group->fetch_seconds : 0),
                          repeats->same > 0 && !is_in_doubt(search, repeats),
                          proofs < repeats->copies || group->sampled_bytes < group->bytes};
}

/* Where only one of the two was timed, the one with more bytes says whether the sum has a time. */
static void add_waste(struct waste *sum, struct waste part)
{
    if (isnan(sum->seconds) == isnan(part.seconds))
        sum->seconds += part.seconds;
    else if (part.bytes > sum->bytes)
        sum->seconds = part.seconds;
    sum->count += part.count;
    sum->bytes += part.bytes;
    sum->is_proven |= part.is_proven;
    sum->is_estimate |= part.is_estimate;
}

/* What was not timed, in a program that was, is priced as pageable copies. */
static bool may_matter(const struct profile *profile, struct waste waste)
{
    return profile->totals.modelled ||
           waste_is_worth_time(profile,
                               waste.bytes / LEAST_STAGING_GBPS / 1e9 + waste.count * CALL_SECONDS);
}

/* Data that is sent again because it does not all fit is no waste. */
static bool would_fit(const struct profile *profile, double bytes)
{
    return profile->devices.count == 0 || bytes <= (double)profile->devices.items->memory_bytes;
}

static enum status find_repeats(struct waste_search *search, const struct site *site,
                                enum repeat_kind kind, bool *is_found)
{
    static const char *const deeds[REPEAT_KINDS][2] = {
        [REPEAT_SENT_AGAIN] = {"sends", "what the device was sent before."},
        [REPEAT_SENT_BACK] = {"sends", "back what has just come down, unchanged."},
        [REPEAT_FETCHED_BACK] = {"fetches", "what was sent, unchanged."},
    };
    struct profile *profile = search->profile;
    struct waste waste = {0};
    bool is_update = false;

    EACH_ITEM (group, site->sizes) {
        const struct repeated_copies *repeats = &group->repeats[kind];

        add_waste(&waste, repeats_in(search, site, group, kind));
        is_update |= group->is_update && repeats->copies > 0;
        if (is_in_doubt(search, repeats))
            profile->totals.unproven_bytes += repeats->bytes;
        if (kind == REPEAT_SENT_AGAIN && site->kind <= SITE_DOWNLOADS && !site->runtime &&
            group->sampled_bytes == 0 && !group->batched && mean_bytes(group) > SMALL_BYTES)
            profile->totals.unproven_bytes += group->bytes;
    }

    if (waste.bytes > 0)
        waste.seconds += wait_behind(profile, site) * waste.bytes / (double)site->bytes;

    double share = share_of_bytes(profile, waste.bytes);
    bool counts = isnan(waste.seconds) ? share >= LEAST_SHARE && may_matter(profile, waste)
                                       : waste_is_worth_time(profile, waste.seconds) ||
                                             share >= NOTABLE_SHARE_OF_BYTES;
    if (waste.count < 0.5 || !counts ||
        (kind == REPEAT_SENT_AGAIN && !would_fit(profile, (double)site->bytes - waste.bytes)))
        return STATUS_OK;

    /* A map that is undone at every step is best cured as a whole. */
    bool is_map = site->dialect < DIALECT_CUDA && waste.count > 1 && site->count > 2;
    enum remedy_of_waste remedy = is_update && site->dialect < DIALECT_CUDA ? DO_NOT_UPDATE
                                  : kind != REPEAT_FETCHED_BACK || (is_map && *is_found)
                                      ? KEEP_ON_DEVICE
                                      : DO_NOT_FETCH;
    const char *verb = llround(waste.count) == 1     ? deeds[kind][0]
                       : kind == REPEAT_FETCHED_BACK ? "fetch"
                                                     : "send";
    *is_found |= remedy == KEEP_ON_DEVICE;
    search->removed_seconds += fmax(waste.seconds, 0);

    return waste_add(
        profile, kind == REPEAT_SENT_AGAIN ? CAUSE_REPEATED_UPLOAD : CAUSE_ROUND_TRIP, site, waste,
        phrase_format("%s %s %s", phrase_copies(waste, site).text, verb, deeds[kind][1]).text,
        waste_advice(remedy, site->dialect));
}

/* Those that are not wasted anyway, and whose bytes take less than half their time. */
static struct waste small_copies_in(const struct waste_search *search, const struct site *site,
                                    bool only_runs)
{
    double gbps = search->profile->totals.link_gbps;
    struct waste waste = {.is_proven = only_runs};

    EACH_ITEM (group, site->sizes) {
        double left = 1;
        double moving = gbps > 0 ? (double)group->bytes / gbps / 1e9 : 0;

        if (mean_bytes(group) > SMALL_BYTES || group->batched || (only_runs && !group->follows) ||
            2 * moving > group->seconds)
            continue;
        for (enum repeat_kind kind = 0; kind < REPEAT_KINDS; kind++)
            left -= repeats_in(search, site, group, kind).bytes / (double)group->bytes;
        add_waste(&waste, (struct waste){left * (double)group->count, left * (double)group->bytes,
                                         left * group->exposed_seconds *
                                             (moving > 0 ? 1 - moving / group->seconds : 1),
                                         .is_proven = false});
    }
    return waste;
}

static enum status find_small_copies(const struct waste_search *search, const struct site *site)
{
    struct profile *profile = search->profile;
    struct waste runs = small_copies_in(search, site, true);
    struct waste all = small_copies_in(search, site, false);
    bool in_runs = runs.count >= FEWEST_SMALL_COPIES - 1 &&
                   (isnan(runs.seconds) ? may_matter(profile, runs)
                                        : waste_is_worth_time(profile, runs.seconds));
    struct waste waste = in_runs ? runs : all;

    if (!in_runs && !(all.count >= FEWEST_SMALL_COPIES &&
                      all.seconds >= LEAST_SHARE_OF_LONE_COPIES * profile->totals.active_seconds))
        return STATUS_OK;
    return waste_add(profile, CAUSE_SMALL_COPIES, site, waste,
                     phrase_format("%s pay more for the calls than for the bytes.",
                                   phrase_copies(waste, site).text)
                         .text,
                     waste_advice(in_runs ? GATHER_COPIES : COPY_LESS_OFTEN, site->dialect));
}

static enum status find_allocations(struct profile *profile, const struct site *site, bool is_cured)
{
    struct waste waste = {.is_proven = true};
    bool is_pinned = false;
    bool is_one_size = true;

    EACH_ITEM (group, site->sizes) {
        if (!group->follows || group->batched || group->refused == true ||
            (site->dialect < DIALECT_CUDA && mean_bytes(group) < LEAST_MAPPED_BYTES))
            continue;
        add_waste(&waste, (struct waste){(double)group->count, (double)group->bytes,
                                         group->exposed_seconds, .is_proven = true});
        is_pinned |= group->pinned == true;
        is_one_size &= group->bytes % group->count == 0 && waste.count <= (double)group->count;
    }
    if (waste.count < FEWEST_ALLOCATIONS ||
        !(isnan(waste.seconds) || waste_is_worth_time(profile, waste.seconds)))
        return STATUS_OK;
    return waste_add(profile, CAUSE_REPEATED_ALLOCATION, site, waste,
                     phrase_format("%s of %s%s is freed and allocated again %.0f times.",
                                   is_pinned ? "Pinned memory" : "A buffer",
                                   SIZE_TEXT(waste.bytes / waste.count),
                                   is_one_size ? "" : " on average", waste.count)
                         .text,
                     waste_advice(is_pinned  ? KEEP_PINNED_BUFFER
                                  : is_cured ? KEEP_ON_DEVICE
                                             : KEEP_BUFFER,
                                  site->dialect));
}

static enum status find_pageable(const struct waste_search *search)
{
    struct profile *profile = search->profile;
    const struct site *worst = NULL;
    struct waste waste = {.is_proven = true};
    double exposed = 0;
    double first_bytes = 0;

    EACH_ITEM (site, profile->sites) {
        EACH_ITEM (group, site->sizes) {
            if (site->runtime || group->pinned != false || mean_bytes(group) <= SMALL_BYTES ||
                !(group->seconds > 0))
                continue;

            double reused = 1 - (double)group->first_use_bytes / (double)group->bytes;
            double pinned = (double)group->bytes / profile->totals.link_gbps / 1e9;
            worst = worst || reused == 0 ? worst : site;
            exposed += group->exposed_seconds;
            first_bytes += (double)group->first_use_bytes;
            add_waste(&waste, (struct waste){(double)group->count, (double)group->bytes,
                                             reused * group->exposed_seconds *
                                                 (1 - pinned / group->seconds),
                                             .is_proven = true});
        }
    }

    /* A buffer that goes up once and comes down once gains about what pinning it costs. */
    if (!worst || waste.bytes - first_bytes < LEAST_PAGEABLE_BYTES ||
        waste.bytes <= 2 * first_bytes ||
        !waste_is_worth_time(profile, isnan(waste.seconds) ? exposed : waste.seconds))
        return STATUS_OK;
    if (waste.seconds > 0)
        profile->totals.saving_seconds +=
            fmax(0, waste.seconds - search->removed_seconds * waste.seconds /
                                        (exposed * (1 - first_bytes / waste.bytes)));
    return waste_add(profile, CAUSE_PAGEABLE, worst, waste,
                     phrase_format("%s is copied from or to pageable memory, which is not pinned "
                                   "in place for the card to reach.",
                                   SIZE_TEXT(waste.bytes))
                         .text,
                     waste_advice(PIN, worst->dialect));
}

static enum status find_shared(const struct waste_search *search)
{
    struct profile *profile = search->profile;
    const struct site *worst = NULL;
    struct waste waste = {.seconds = NAN, .is_proven = true};

    EACH_ITEM (site, profile->sites) {
        EACH_ITEM (group, site->sizes) {
            if (!group->is_shared || !site_crosses_link(site) || mean_bytes(group) <= SMALL_BYTES)
                continue;
            worst = worst ? worst : site;
            waste.bytes += (double)group->bytes;
            waste.count += (double)group->count;
            if (!isnan(group->exposed_seconds))
                waste.seconds = fmax(waste.seconds, 0) + group->exposed_seconds;
        }
    }
    if (!worst || waste.bytes < LEAST_SHARED_BYTES)
        return STATUS_OK;
    profile->totals.saving_seconds += fmax(0, waste.seconds - search->removed_seconds);
    return waste_add(
        profile, CAUSE_SHARED_MEMORY_COPY, worst, waste,
        phrase_format("%s is copied to or from a device that shares the host's memory.",
                      SIZE_TEXT(waste.bytes))
            .text,
        waste_advice(SHARE_MEMORY, worst->dialect));
}

static enum status find_host_regions(struct profile *profile)
{
    const struct site *first = profile->host_regions.items;
    struct waste waste = {.seconds = NAN, .is_proven = true};
    bool has_card = profile->passes_over_device;

    if (profile->host_regions.count == 0)
        return STATUS_OK;
    EACH_ITEM (site, profile->host_regions) {
        waste.count += (double)site->count;
        first = site->seconds > first->seconds ? site : first;
    }
    TRY(waste_add(profile, CAUSE_RAN_ON_HOST, first, waste,
                  phrase_format("%.0f target region%s ran on the host, since %s.", waste.count,
                                waste.count == 1 ? "" : "s",
                                has_card ? "the program has no code for the device"
                                         : "OpenMP found no device")
                      .text,
                  has_card ? "Build it with -foffload=nvptx-none, or the like for your card."
                           : "If there is a GPU here, 'apertest list' says why."));
    if (!has_card)
        profile->findings.items[profile->findings.count - 1].severity = SEVERITY_NOTE;
    return STATUS_OK;
}

static bool has_only_proofs(const struct profile *profile)
{
    int64_t same = 0;

    EACH_ITEM (site, profile->sites) {
        EACH_ITEM (group, site->sizes) {
            for (enum repeat_kind kind = 0; kind < REPEAT_KINDS && mean_bytes(group) > SMALL_BYTES;
                 kind++) {
                if (group->repeats[kind].different > 0)
                    return false;
                same += group->repeats[kind].same;
            }
        }
    }
    return same > 0;
}

enum status waste_find(struct profile *profile)
{
    struct waste_search search = {profile, .has_only_proofs = has_only_proofs(profile)};
    bool sends_again = false;

    for (enum repeat_kind kind = 0; kind < REPEAT_KINDS; kind++) {
        EACH_ITEM (site, profile->sites)
            TRY(find_repeats(&search, site, kind, &sends_again));
    }
    EACH_ITEM (site, profile->sites) {
        if (!site->runtime && site_crosses_link(site))
            TRY(find_small_copies(&search, site));
    }
    EACH_ITEM (site, profile->allocations) {
        if (!site->runtime)
            TRY(find_allocations(profile, site, sends_again && site->dialect < DIALECT_CUDA));
    }
    TRY(find_pageable(&search));
    TRY(find_shared(&search));
    return find_host_regions(profile);
}
