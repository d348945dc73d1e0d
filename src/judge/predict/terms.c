#include "src/judge/predict/terms.h"

#include "src/io/clean.h"
#include "src/model/cost.h"

#include <math.h>

/* Far beyond any card, and near enough for the arithmetic to stay finite. */
#define SMALLEST_RATE 1e-9
#define LARGEST_TERM 1e12

/* Of its ceiling, what links get in the table of cards and on an H200. */
#define LEAST_LINK_SHARE 0.6
#define MOST_LINK_SHARE 0.9

/* docs/predict.md names the logs that these come from. */
#define LEAST_PAGEABLE_GBPS 3.3
#define TYPICAL_PAGEABLE_GBPS 10
#define MOST_PAGEABLE_GBPS 18.4
#define MOST_PAGEABLE_SHARE 0.77

/* From a K20c to an H100. */
#define LEAST_DEVICE_GBPS 150
#define MOST_DEVICE_GBPS 3000

struct phrase shape_name(struct link_shape link)
{
    return phrase_format("PCIe %d.0 x%d", link.generation, link.width);
}

double shape_gbps(struct link_shape link)
{
    return link_gbps(link_speed_gts(link.generation), link.width);
}

enum term_id term_of_latency(enum path path)
{
    return path_stages(path) ? TERM_STAGED_LATENCY : TERM_LATENCY;
}

enum term_id term_of_piece(enum path path)
{
    if (path == PATH_OVERLAPPED)
        return TERM_OVERLAPPED_PIECE;
    return path == PATH_STAGED ? TERM_STAGED_PIECE : TERM_CHUNKED_PIECE;
}

static enum direction filed_under(enum term_id id, enum direction direction)
{
    return id < TERMS_WITH_DIRECTION ? direction : DIRECTION_H2D;
}

static bool is_fixed_cost(enum term_id id)
{
    return id >= TERM_LATENCY && id < TERMS_WITH_DIRECTION;
}

const struct term *terms_get(const struct terms *terms, enum term_id id, enum direction direction)
{
    return &terms->known[filed_under(id, direction)][id];
}

static double value_of(const struct terms *terms, enum term_id id, enum direction direction)
{
    return terms_get(terms, id, direction)->value;
}

void terms_set(struct terms *terms, enum term_id id, enum direction direction, double value,
               enum term_source source, const char *detail)
{
    struct term *term = &terms->known[filed_under(id, direction)][id];
    bool possible = value >= (is_fixed_cost(id) ? 0 : SMALLEST_RATE) && value <= LARGEST_TERM;

    *term = (struct term){
        .term = (int)id,
        .direction = id < TERMS_WITH_DIRECTION ? (int)direction : NONE,
        .value = possible ? value : NAN,
        .source = possible ? (int)source : NONE,
        .low = NAN,
        .high = NAN,
    };
    text_copy_clean(term->detail, sizeof term->detail, detail);
}

static void set_range(struct terms *terms, enum term_id id, enum direction direction, double low,
                      double high)
{
    struct term *term = &terms->known[filed_under(id, direction)][id];

    term->low = fmin(low, term->value);
    term->high = fmax(high, term->value);
}

static void forget(struct terms *terms, enum term_id id)
{
    for (enum direction direction = 0; direction < DIRECTION_BOTH; direction++)
        terms_set(terms, id, direction, NAN, TERM_ASSUMED, "");
}

void terms_clear(struct terms *terms)
{
    *terms = (struct terms){.ceiling_gbps = NAN, .aperture_bytes = NONE};
    for (enum term_id id = 0; id < TERM_COUNT; id++)
        forget(terms, id);
}

/* Kernels read host memory across the same link as uploads. */
static void replace_link(struct terms *terms, enum direction direction, double gbps,
                         enum term_source source, const char *detail)
{
    double share =
        value_of(terms, TERM_HOST_READ, direction) / value_of(terms, TERM_LINK, direction);

    if (direction == DIRECTION_H2D)
        terms_set(terms, TERM_HOST_READ, direction, share * gbps, TERM_ASSUMED,
                  phrase_format("%.0f%% of link_gbps, as in the run", 100 * share).text);
    terms_set(terms, TERM_LINK, direction, gbps, source, detail);
}

void terms_give_link_rate(struct terms *terms, double gbps)
{
    for (enum direction direction = 0; direction < DIRECTION_BOTH; direction++)
        replace_link(terms, direction, gbps, TERM_GIVEN, "--link-gbps");
}

void terms_give_link(struct terms *terms, struct link_shape link)
{
    double ceiling = shape_gbps(link);

    for (enum direction direction = 0; direction < DIRECTION_BOTH; direction++) {
        double own = value_of(terms, TERM_LINK, direction);
        double share = own / terms->ceiling_gbps;
        bool is_guess = isnan(share) || !isnan(terms_get(terms, TERM_LINK, direction)->low);
        double gbps = LINK_TYPICAL_SHARE * ceiling;
        const char *why = "as is typical";

        if (!is_guess && share >= LINK_POOR_SHARE && share <= 1) {
            gbps = share * ceiling;
            why = "as on its own link";
        } else if (share < LINK_POOR_SHARE && own < gbps) {
            gbps = own;
            why = "since the link was not what limited it";
        }
        replace_link(
            terms, direction, gbps, TERM_ASSUMED,
            phrase_format("%.0f%% of %s, %s", 100 * gbps / ceiling, shape_name(link).text, why)
                .text);
        if (is_guess)
            set_range(terms, TERM_LINK, direction, LEAST_LINK_SHARE * ceiling,
                      MOST_LINK_SHARE * ceiling);
    }
}

void terms_give_device_rate(struct terms *terms, double gbps)
{
    terms_set(terms, TERM_DEVICE, DIRECTION_H2D, gbps, TERM_GIVEN, "--device-gbps");
    forget(terms, TERM_DEVICE_READ);
}

void terms_give_copy_cost(struct terms *terms, double microseconds)
{
    for (enum term_id id = 0; id < TERM_COUNT; id++) {
        if (is_fixed_cost(id))
            forget(terms, id);
    }
    for (enum direction direction = 0; direction < DIRECTION_BOTH; direction++) {
        terms_set(terms, TERM_LATENCY, direction, microseconds, TERM_GIVEN, "--copy-us");
        terms_set(terms, TERM_CHUNKED_PIECE, direction, microseconds, TERM_GIVEN, "--copy-us");
    }
}

static void assume(struct terms *terms, enum term_id id, enum direction direction, double value,
                   const char *detail)
{
    if (isnan(value_of(terms, id, direction)))
        terms_set(terms, id, direction, value, TERM_ASSUMED, detail);
}

/* It takes the other's range too. */
static void assume_like(struct terms *terms, enum term_id id, enum direction direction,
                        const struct term *other, const char *detail)
{
    if (!isnan(value_of(terms, id, direction)))
        return;
    assume(terms, id, direction, other->value, detail);
    if (!isnan(other->low))
        set_range(terms, id, direction, other->low, other->high);
}

/* The host's CPU copies such memory into a pinned buffer first. */
static void assume_pageable(struct terms *terms, enum direction way)
{
    double link = value_of(terms, TERM_LINK, way);

    if (value_of(terms, TERM_PAGEABLE, way) > link)
        terms_set(terms, TERM_PAGEABLE, way, link, TERM_ASSUMED, "all of link_gbps");
    if (!isnan(value_of(terms, TERM_PAGEABLE, way)) || isnan(link))
        return;
    assume(terms, TERM_PAGEABLE, way, fmin(TYPICAL_PAGEABLE_GBPS, MOST_PAGEABLE_SHARE * link),
           "typical; it depends on the host");
    set_range(terms, TERM_PAGEABLE, way, fmin(LEAST_PAGEABLE_GBPS, link / 2),
              fmin(MOST_PAGEABLE_GBPS, link));
}

void terms_assume_device_rate(struct terms *terms)
{
    if (!isnan(value_of(terms, TERM_DEVICE, DIRECTION_H2D)) ||
        !isnan(value_of(terms, TERM_DEVICE_READ, DIRECTION_H2D)))
        return;
    assume(terms, TERM_DEVICE, DIRECTION_H2D, TYPICAL_DEVICE_GBPS,
           "typical; --device-gbps sets it");
    set_range(terms, TERM_DEVICE, DIRECTION_H2D, LEAST_DEVICE_GBPS, MOST_DEVICE_GBPS);
}

static void assume_fixed_costs(struct terms *terms, enum direction way)
{
    assume(terms, TERM_CHUNKED_PIECE, way, value_of(terms, TERM_STAGED_PIECE, way) / 2,
           "half of a staged piece");
    assume(terms, TERM_LATENCY, way, value_of(terms, TERM_STAGED_LATENCY, way) - SECOND_COPY_US,
           "staged_latency_us less a typical second copy");
    assume(terms, TERM_LATENCY, way,
           fmax(TYPICAL_COPY_US, value_of(terms, TERM_CHUNKED_PIECE, way)),
           "typical; --copy-us sets it");
    assume(terms, TERM_CHUNKED_PIECE, way, value_of(terms, TERM_LATENCY, way), "one copy");

    double copy = value_of(terms, TERM_CHUNKED_PIECE, way);
    assume(terms, TERM_STAGED_PIECE, way, 2 * copy, "two copies");
    assume(terms, TERM_OVERLAPPED_PIECE, way, copy, "one copy, with the other hidden");
    assume(terms, TERM_STAGED_LATENCY, way,
           value_of(terms, TERM_LATENCY, way) +
               fmax(0, value_of(terms, TERM_STAGED_PIECE, way) - copy),
           "latency_us and a second copy");
}

void terms_assume_rest(struct terms *terms)
{
    for (enum term_id id = 0; id < TERMS_WITH_DIRECTION; id++) {
        assume_like(terms, id, DIRECTION_D2H, terms_get(terms, id, DIRECTION_H2D),
                    "as for uploads");
        assume_like(terms, id, DIRECTION_H2D, terms_get(terms, id, DIRECTION_D2H),
                    "as for downloads");
    }
    assume_pageable(terms, DIRECTION_H2D);
    assume_pageable(terms, DIRECTION_D2H);
    assume_fixed_costs(terms, DIRECTION_H2D);
    assume_fixed_costs(terms, DIRECTION_D2H);

    enum direction up = DIRECTION_H2D;
    assume_like(terms, TERM_DEVICE_READ, up, terms_get(terms, TERM_DEVICE, up),
                "all of device_gbps");
    assume_like(terms, TERM_DEVICE, up, terms_get(terms, TERM_DEVICE_READ, up),
                "a kernel's read rate");
    assume_like(terms, TERM_HOST_READ, up, terms_get(terms, TERM_LINK, up), "as fast as an upload");
}

static struct terms shifted(const struct terms *terms, bool has_slow_link, bool has_slow_device)
{
    struct terms result = *terms;

    for (enum direction way = 0; way < DIRECTION_BOTH; way++) {
        for (enum term_id id = 0; id < TERM_COUNT; id++) {
            struct term *term = &result.known[way][id];
            bool is_slow =
                id == TERM_DEVICE || id == TERM_DEVICE_READ ? has_slow_device : has_slow_link;

            if (filed_under(id, way) == way && !isnan(term->low))
                term->value = is_slow ? term->low : term->high;
        }
    }
    return result;
}

struct terms terms_at_end(const struct terms *terms, bool is_slow)
{
    return shifted(terms, is_slow, is_slow);
}

struct terms terms_at_odds(const struct terms *terms, bool has_slow_link)
{
    return shifted(terms, has_slow_link, !has_slow_link);
}

enum status terms_list(const struct terms *terms, bool used[DIRECTION_BOTH][TERM_COUNT],
                       struct term_list *list)
{
    for (enum term_id id = 0; id < TERM_COUNT; id++) {
        for (enum direction way = 0; way < DIRECTION_BOTH; way++) {
            if (filed_under(id, way) != way || (used && !used[way][id]) ||
                isnan(value_of(terms, id, way)))
                continue;

            struct term *listed = LIST_ADD(list);
            if (!listed)
                return status_out_of_memory();
            *listed = *terms_get(terms, id, way);
        }
    }
    return STATUS_OK;
}

double terms_use(struct used_terms *terms, enum term_id id, enum direction direction)
{
    terms->used[filed_under(id, direction)][id] = true;
    return value_of(&terms->terms, id, direction);
}

double terms_transfer_seconds(struct used_terms *terms, enum path path, enum direction way,
                              size_t size, size_t piece)
{
    struct transfer_terms own = {
        .link_gbps = terms_use(terms, TERM_LINK, way),
        .device_copy_gbps = path_stages(path) ? terms_use(terms, TERM_DEVICE, way) / 2 : NAN,
        .latency_us = terms_use(terms, term_of_latency(path), way),
        .piece_us = piece < size ? terms_use(terms, term_of_piece(path), way) : 0,
    };

    return cost_transfer_seconds(&own, path, size, piece);
}

double terms_pageable_seconds(struct used_terms *terms, enum direction way, size_t size)
{
    struct transfer_terms own = {terms_use(terms, TERM_PAGEABLE, way),
                                 .latency_us = terms_use(terms, TERM_LATENCY, way)};

    return cost_transfer_seconds(&own, PATH_DIRECT, size, size);
}

double terms_pass_seconds(struct used_terms *terms, double resident, double spilled)
{
    return cost_pass_seconds(resident, spilled, terms_use(terms, TERM_DEVICE_READ, DIRECTION_H2D),
                             terms_use(terms, TERM_HOST_READ, DIRECTION_H2D));
}
