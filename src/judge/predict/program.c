/* A program's own copies, priced on another card, link, window or capacity. */
#include "src/judge/predict/predict.h"
#include "src/judge/predict/terms.h"
#include "src/model/cost.h"
#include "src/model/known_cards.h"

#include <math.h>
#include <string.h>

#define DEFAULT_WINDOW (256 * MIB)
/* Of its memory's peak, what a copy within a device gets. */
#define PEAK_SHARE 0.85

static const struct link_shape typical_link = {4, 16};

/* A device that shares the host's memory shows nothing of a card. */
static const struct profile_device *card_of(const struct profile *profile)
{
    EACH_ITEM (device, profile->devices) {
        if (device->shares_host_memory != true)
            return device;
    }
    return NULL;
}

const char *terms_from_profile(const struct profile *profile, struct terms *terms)
{
    const struct profile_device *card = card_of(profile);
    const struct known_card *known = card ? known_card_find(0, 0, card->name) : NULL;

    terms_give_link(terms, known && known->key ? known->link : typical_link);
    if (!card)
        return "a typical card";
    terms->ceiling_gbps = card->ceiling_gbps;
    for (enum direction way = 0; way < DIRECTION_BOTH; way++) {
        if (profile->totals.link_gbps > 0)
            terms_set(terms, TERM_LINK, way, profile->totals.link_gbps, TERM_ASSUMED,
                      "as in the profile");
        terms_set(terms, TERM_STAGED_LATENCY, way, TYPICAL_COPY_US + SECOND_COPY_US, TERM_ASSUMED,
                  "latency_us and a second copy");
    }
    if (card->device_gbps > 0)
        terms_set(terms, TERM_DEVICE, DIRECTION_H2D, PEAK_SHARE * card->device_gbps, TERM_ASSUMED,
                  "85% of its memory's peak");
    else if (known && known->device_gbps.source)
        terms_set(terms, TERM_DEVICE, DIRECTION_H2D, known->device_gbps.value, TERM_PUBLISHED,
                  known->device_gbps.source);
    terms_set(terms, TERM_DEVICE_MEMORY, DIRECTION_H2D, (double)card->memory_bytes / (double)GIB,
              TERM_MEASURED, "all of it; a program gets less");
    return card->name;
}

static enum direction way_of(const struct site *site)
{
    return site->kind == SITE_DOWNLOADS ? DIRECTION_D2H : DIRECTION_H2D;
}

/* 0 for a group that does not cross the link, or makes no sense. */
static size_t size_in(const struct site *site, const struct size_group *group)
{
    return site->kind >= 0 && site_crosses_link(site) && group->count > 0 && group->bytes > 0
               ? (size_t)(group->bytes / group->count)
               : 0;
}

/* The second copy is the same both ways, and noise only ever adds to what a probe finds of it. */
static double noise_in_staging(struct used_terms *model, enum direction way)
{
    double second[DIRECTION_BOTH];

    for (enum direction each = 0; each < DIRECTION_BOTH; each++)
        second[each] =
            terms_use(model, TERM_STAGED_LATENCY, each) - terms_use(model, TERM_LATENCY, each);

    double least = fmin(second[DIRECTION_H2D], second[DIRECTION_D2H]);
    return least > 0 ? (second[way] - least) / 1e6 : fmin(second[way], 0) / 1e6;
}

double program_window_seconds(struct used_terms *model, const struct profile *profile,
                              size_t window, bool is_exposed)
{
    double seconds = 0;

    EACH_ITEM (site, profile->sites) {
        EACH_ITEM (group, site->sizes) {
            size_t size = size_in(site, group);
            double share =
                is_exposed && group->seconds > 0 ? group->exposed_seconds / group->seconds : 1;

            if (size > 0)
                seconds += share * (double)group->count *
                           (terms_transfer_seconds(model, PATH_STAGED, way_of(site), size,
                                                   size_min(size, window)) -
                            terms_transfer_seconds(model, PATH_DIRECT, way_of(site), size, size) -
                            noise_in_staging(model, way_of(site)));
        }
    }
    return seconds;
}

/*
 * On a card like its own, a program's times tell more than the model can: what its calls cost, and
 * how fast its host copies pageable memory. Only the part that the link takes is then replaced.
 */
static bool keeps_own_times(const struct question *question, const struct forecast *basis)
{
    const struct profile *profile = question->profiled->profile;
    const struct profile_device *card = card_of(profile);

    return card && profile->totals.link_gbps > 0 && isnan(question->given.copy_us) &&
           strcmp(card->name, basis->subject) == 0 &&
           (!question->run || strcmp(question->run->host.name, question->profiled->host.name) == 0);
}

struct pricing {
    const struct profile *profile;
    bool keeps_own_times;
    bool keeps_link;
    bool pins_all;
};

static double group_seconds(struct used_terms *model, struct pricing how, const struct site *site,
                            const struct size_group *group)
{
    size_t size = size_in(site, group);
    bool is_pinned = group->pinned == true || site->kind == SITE_PEER_COPIES;

    if (how.keeps_own_times && group->seconds > 0 &&
        (is_pinned || !how.pins_all || size <= 64 * KIB)) {
        double before = (double)group->bytes / how.profile->totals.link_gbps / 1e9;
        double after = how.keeps_link
                           ? fmin(before, group->seconds)
                           : (double)group->bytes / terms_use(model, TERM_LINK, way_of(site)) / 1e9;

        return is_pinned || size <= 64 * KIB ? fmax(group->seconds - before, 0) + after
                                             : fmax(group->seconds, after);
    }

    double each = is_pinned || how.pins_all
                      ? terms_transfer_seconds(model, PATH_DIRECT, way_of(site), size, size)
                      : terms_pageable_seconds(model, way_of(site), size);
    /* A small copy straight after another costs what a further piece does. */
    if (group->follows == true)
        each -= fmax(0, terms_use(model, TERM_LATENCY, way_of(site)) -
                            terms_use(model, TERM_CHUNKED_PIECE, way_of(site))) /
                1e6;
    return (double)group->count * each;
}

static double copy_seconds(struct used_terms *model, struct pricing how)
{
    double seconds = 0;

    EACH_ITEM (site, how.profile->sites) {
        EACH_ITEM (group, site->sizes)
            seconds += size_in(site, group) > 0 ? group_seconds(model, how, site, group) : 0;
    }
    return seconds;
}

static void price_spill(struct used_terms *model, const struct profile *profile,
                        struct predicted_program *program)
{
    double capacity = terms_use(model, TERM_DEVICE_MEMORY, DIRECTION_H2D) * (double)GIB *
                      fmax(1, (double)profile->devices.count);
    double wanted = (double)profile_wanted_bytes(profile);

    program->wanted_bytes = profile_wanted_bytes(profile);
    if (!(capacity > 0 && capacity < 1e18) || wanted < 0)
        return;
    program->capacity_bytes = llround(capacity);
    program->spilled_bytes = llround(fmax(0, wanted - capacity));
    if (program->spilled_bytes == 0)
        return;
    program->pass_seconds = terms_pass_seconds(model, capacity, wanted - capacity);
    program->pass_slowdown = program->pass_seconds / terms_pass_seconds(model, wanted, 0);
}

static enum status check_question(const struct question *question, const struct terms *terms)
{
    const struct profile *profile = question->profiled->profile;

    if (question->sizes.count || question->paths || question->directions ||
        question->working_sets.count || question->working_set_percents.count)
        return status_fail(STATUS_BAD_INPUT,
                           "a profile has its own copies and data, so it takes no "
                           "--size, --path, --direction or --working-set");
    if (question->windows.count > 1 || (question->window_is_aperture && terms->aperture_bytes <= 0))
        return status_fail(STATUS_BAD_INPUT, "--window: give one size for a profile, such as 256M");
    if (profile->totals.copies <= 0 && profile_wanted_bytes(profile) <= 0)
        return status_fail(
            STATUS_BAD_INPUT,
            "the profile shows no copy and no device memory, so there is nothing to predict");
    if (isnan(terms_get(terms, TERM_LINK, DIRECTION_H2D)->value))
        return status_fail(STATUS_BAD_INPUT,
                           "%s lacks the link's rate; give --link, as in --link=4x16",
                           question->run_name);
    return STATUS_OK;
}

enum status predict_program(const struct question *question, struct program_forecast *forecast)
{
    const struct profile *profile = question->profiled->profile;
    struct predicted_program *program = &forecast->program;
    struct used_terms model = {0};

    *forecast = (struct program_forecast){.profile = profile};
    fields_clear(predicted_program_fields, program);
    TRY(basis_gather(question, &model.terms, &forecast->basis));
    TRY(check_question(question, &model.terms));

    struct used_terms slow = {.terms = terms_at_end(&model.terms, true)};
    struct used_terms fast = {.terms = terms_at_end(&model.terms, false)};
    struct pricing how = {profile, keeps_own_times(question, &forecast->basis),
                          !*forecast->basis.link && !(question->given.link_gbps > 0), false};
    size_t window = question->window_is_aperture ? (size_t)model.terms.aperture_bytes
                    : question->windows.count    ? *question->windows.items
                                                 : DEFAULT_WINDOW;

    program->window_bytes = (int64_t)window;
    program->copies = profile->totals.copies;
    program->measured_copy_seconds = profile->totals.copy_seconds;
    program->pinned_is_known = true;
    EACH_ITEM (site, profile->sites) {
        EACH_ITEM (group, site->sizes)
            program->pinned_is_known &= site->kind > SITE_DOWNLOADS || group->pinned != NONE;
    }
    if (program->copies > 0) {
        program->copy_seconds = copy_seconds(&model, how);
        program->copy_seconds_low = copy_seconds(&fast, how);
        program->copy_seconds_high = copy_seconds(&slow, how);
        how.pins_all = true;
        program->pinned_copy_seconds = fmin(copy_seconds(&model, how), program->copy_seconds);
        program->window_seconds = program_window_seconds(&model, profile, window, false);
        program->window_seconds_low = program_window_seconds(&fast, profile, window, false);
        program->window_seconds_high = program_window_seconds(&slow, profile, window, false);
        program->exposed_window_seconds = program_window_seconds(&model, profile, window, true);
    }
    price_spill(&model, profile, program);
    if (profile->devices.count > 1)
        TRY(string_list_add(
            &forecast->basis.notes,
            "It is taken to have as many cards as it had, and to fill them evenly."));
    if (profile->unseen.count > 0)
        TRY(string_list_add(&forecast->basis.notes,
                            "Some of the program was not seen, and that is left out here."));
    return terms_list(&model.terms, model.used, &forecast->basis.terms);
}
