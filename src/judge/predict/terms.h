/* The cost model's terms for one card: what is known, from where, and what is assumed. */
#ifndef APERTEST_JUDGE_PREDICT_TERMS_H
#define APERTEST_JUDGE_PREDICT_TERMS_H

#include "src/io/phrase.h"
#include "src/judge/predict/question.h"
#include "src/model/link.h"
#include "src/model/prediction.h"

#define ONE_WAY_DIRECTIONS (BIT(DIRECTION_H2D) | BIT(DIRECTION_D2H))

/* What a copy costs in an offload runtime. */
#define TYPICAL_COPY_US 10
/* What a second copy adds to a first one that is waited for, on an H200. */
#define SECOND_COPY_US 7
#define TYPICAL_DEVICE_GBPS 900

struct terms {
    struct term known[DIRECTION_BOTH][TERM_COUNT]; /* those with no direction are under h2d */
    double ceiling_gbps;                           /* of the link that the rates belong to */
    int64_t aperture_bytes;
    size_t direct_checked_from; /* the smallest upload checked on this very card, or 0 */
    const char *caveat;         /* why nothing about this card has been checked, or NULL */
};

enum term_id term_of_latency(enum path path);
enum term_id term_of_piece(enum path path);

void terms_clear(struct terms *terms);

/* The direction is ignored for a term that has none. A missing term's value is NAN. */
const struct term *terms_get(const struct terms *terms, enum term_id id, enum direction direction);

/* A value that no card can have leaves the term missing. */
void terms_set(struct terms *terms, enum term_id id, enum direction direction, double value,
               enum term_source source, const char *detail);

/* Each of these replaces the terms that follow from it, too. */
void terms_give_link_rate(struct terms *terms, double gbps);
void terms_give_link(struct terms *terms, struct link_shape link);
void terms_give_device_rate(struct terms *terms, double gbps);
void terms_give_copy_cost(struct terms *terms, double microseconds);

/* Fills in every fixed cost, and each rate that another one speaks for. */
void terms_assume_rest(struct terms *terms);

/* For a card of which nothing more is known. */
void terms_assume_device_rate(struct terms *terms);

/* The same terms at the slow end of their ranges, or at the fast end. */
struct terms terms_at_end(const struct terms *terms, bool is_slow);

/* The same with only the link, or only the device's memory, at its slow end. */
struct terms terms_at_odds(const struct terms *terms, bool has_slow_link);

/* Adds those that are known and, unless that is NULL, `used`. */
enum status terms_list(const struct terms *terms, bool used[DIRECTION_BOTH][TERM_COUNT],
                       struct term_list *list);

/* Terms, and which of them an answer rests on. */
struct used_terms {
    struct terms terms;
    bool used[DIRECTION_BOTH][TERM_COUNT];
};

double terms_use(struct used_terms *terms, enum term_id id, enum direction direction);
double terms_transfer_seconds(struct used_terms *terms, enum path path, enum direction way,
                              size_t size, size_t piece);
double terms_pageable_seconds(struct used_terms *terms, enum direction way, size_t size);
double terms_pass_seconds(struct used_terms *terms, double resident, double spilled);

/* "PCIe 4.0 x8", and its ceiling. */
struct phrase shape_name(struct link_shape link);
double shape_gbps(struct link_shape link);

/* By --device and --backend, each NULL for any. STATUS_BAD_INPUT unless they leave one card. */
enum status measured_choose(const struct run *run, const char *device, const char *backend,
                            const struct record **chosen);

/* The terms that a saved run holds. Adds to `notes` what a reader must know about the run. */
enum status terms_from_run(const struct run *run, const struct record *record, struct terms *terms,
                           struct string_list *notes);

/* What a profile shows of its own card. Returns a name for that. */
const char *terms_from_profile(const struct profile *profile, struct terms *terms);

/* What a window adds to the copies of a profile, and how much of that kernels would not hide. */
double program_window_seconds(struct used_terms *model, const struct profile *profile,
                              size_t window, bool is_exposed);

/*
 * Gathers the terms for a question: from its run, card or profile, then as given, then assumed.
 * Also fills in the forecast's subject, link and notes. Rates may still be missing.
 */
enum status basis_gather(const struct question *question, struct terms *terms,
                         struct forecast *forecast);

#endif
