/*
 * Saved runs held against each other. Every device has a reference: itself in the earlier of two
 * sides, or what is usual for its model among many. Wherever `problem` is true, --strict counts it.
 *
 * A comparison owns only its lists. Its strings and rows point into the inputs, which must outlive
 * it, so end with comparison_free() and never with fields_free().
 */
#ifndef APERTEST_MODEL_COMPARISON_H
#define APERTEST_MODEL_COMPARISON_H

#include "src/io/phrase.h"
#include "src/model/run.h"

#include <math.h>

struct input {
    char path[512]; /* cleaned, for display */
    struct run run;
};

struct device_of {
    const struct input *input;
    const struct record *record;
};

enum change_verdict {
    CHANGE_SAME,  /* within the tolerance */
    CHANGE_NOISE, /* beyond it, and not proven to be a change */
    CHANGE_SLOWER,
    CHANGE_FASTER,
    CHANGE_LOST,    /* only the reference has a rate */
    CHANGE_GAINED,  /* only the row has one */
    CHANGE_UNRATED, /* neither has */
    CHANGE_UNLIKE,  /* the same experiment, at other sizes or through another back end */
    CHANGE_MISSING, /* there is only the reference */
    CHANGE_EXTRA,   /* there is only the row */
    CHANGE_BUSY,    /* other work ran on the card, on either side */
    CHANGE_VERDICT_COUNT,
};

extern const char *const change_names[];

/* The best sample of a row, over the runs of one side. All is 0 if it has no rate. */
struct best {
    double gbps;
    double above_median; /* a factor */
    size_t runs;
    bool has_samples; /* enough to tell how steady they are */
};

/* One row held against its reference. */
struct change {
    const struct row *reference; /* or NULL */
    const struct row *row;       /* or NULL */
    int verdict;
    double ratio;         /* the row's rate over the reference's; NAN unless they were compared */
    double noise_percent; /* that of the key rate which it is part of, or NAN */
    int problem;
    bool other_release; /* on the side that lacks the row, which it may never have had */
    bool is_judged;     /* as part of a key rate; any other row is only listed */
    struct best best;
    struct best reference_best;
};

struct change_list LIST_OF(struct change);

enum key_kind {
    KEY_LINK,
    KEY_PEER,
    KEY_MEMORY,
    KEY_COPY,   /* by the host's CPU, in its memory or through the aperture */
    KEY_MIDDLE, /* of all the device's rates, which has only a ratio */
};

/* One of the few rates that describe a machine. CHANGE_NOISE means too noisy to tell. */
struct key_rate {
    int kind;
    int direction;         /* or NONE */
    const struct row *row; /* one of those that show it, or NULL */
    double gbps;           /* the best sample */
    double reference_gbps;
    double ratio;
    double noise_percent; /* a larger fall is proven */
    bool is_scattered;    /* other traffic leaves a side's best sample in doubt */
    int verdict;
    int problem;
};

/* Something other than a rate that differs. A value is empty where its run does not show it. */
struct difference {
    const char *fact;
    const char *label;
    struct phrase value;
    struct phrase reference_value;
    bool is_setting; /* of the kind that should be alike throughout a fleet */
    bool telling;    /* names a fault in a few words, where it is worse */
    bool worse;
    bool better;
    int problem;
};

struct likely_cause {
    const char *cause;
    const char *text; /* doctor's sentence, or NULL */
};

/* How a device found its reference. */
enum match {
    MATCH_ADDRESS,
    MATCH_MODEL,
    MATCH_ORDER, /* one of several cards of a model, some of which have moved */
    MATCH_MISSING,
    MATCH_NONE,
};

/* What a device is known by, whether or not it stands out. NAN where that was not measured. */
struct headline {
    double h2d_gbps; /* large direct transfers */
    double d2h_gbps;
    double memory_gbps;   /* a kernel that streams through device memory */
    double ceiling_gbps;  /* of the link that it should have */
    double noise_percent; /* the least fall in those transfers that would be proven */
};

/* A device that is compared. The strings repeat its run's, and are NULL where those are empty. */
struct subject {
    struct device_of device;
    struct compared_run *run; /* the one that answers for its problems */
    const char *file;
    const char *host_name;
    const char *date;
    const char *backend;
    const char *name;
    const char *pci;
    const char *error;
    int result;                    /* its card's; NONE for one that is missing */
    struct finding_list findings;  /* its card's too, and not owned */
    const struct finding *counted; /* the gravest of those that is held against it, or NULL */
    int busy; /* it or its reference ran other work, so its rates are not judged */
    const struct card *reference; /* in the earlier run of one node, or NULL */
    bool repeat; /* from a further run of its side, whose rates the leading run's device shows */
    int match;
    int64_t peers;    /* in a fleet, the other devices of its model; else NONE */
    int64_t compared; /* rows that have a ratio */
    int64_t problems;
    struct headline headline;
    const struct row *slow_transfer; /* that its card's finding is about, if that counts here */
    struct LIST_OF(struct difference) facts;
    struct LIST_OF(struct likely_cause) likely_causes;
    struct LIST_OF(struct key_rate) key_rates; /* a card's are with the first record to show them */
    bool too_noisy;
    struct change_list changes;
};

/* What is wrong with a run as a whole. */
enum alert {
    ALERT_INCOMPLETE,
    ALERT_NO_DEVICE,
    ALERT_NO_GPU,    /* where most runs have one */
    ALERT_NO_MODEL,  /* that most runs have */
    ALERT_FEW_CARDS, /* of a model, than is usual */
    ALERT_CHECK,     /* it was saved by check, and is no pass */
    ALERT_DOUBT,     /* doctor could not rely on its input */
};

enum side {
    SIDE_BEFORE,
    SIDE_AFTER,
};

/* The cards that ALERT_NO_MODEL or ALERT_FEW_CARDS is about. */
struct shortage {
    const char *model; /* NULL if none is lacking */
    size_t cards;
    size_t usual_cards;
    const char *pci; /* where other runs have the one card that is gone, or NULL */
};

struct compared_run {
    const struct input *input;
    const char *file;
    const char *host_name;
    const char *date;
    const char *node; /* its host's name; its file, if that name is unknown or not its own */
    const char *unknown_experiments;
    int side;  /* NONE in a fleet */
    int alert; /* or NONE */
    struct shortage shortage;
    int problem; /* with the run, or with one of its devices */
};

enum comparison_mode {
    COMPARISON_PAIR,
    COMPARISON_FLEET,
};

struct comparison {
    int mode;
    double tolerance_percent;
    int result; /* a fail if there is any problem, and unchecked if there are only doubts */
    int64_t problems;
    struct string_list left_out;   /* why each file in a folder was not read; not owned */
    struct string_list absent;     /* the hosts that were expected, and have no run */
    size_t before_count;           /* the first runs, which are one side of a pair; 0 in a fleet */
    struct compared_run *leads[2]; /* of each side, the run whose devices stand for it */
    bool two_hosts; /* a pair from different hosts, of which neither is the earlier state */
    bool empty;     /* no rate and no aperture had anything to be held against */
    struct LIST_OF(struct compared_run) runs;
    struct LIST_OF(struct subject) devices;
};

extern const struct field comparison_fields[], compared_run_fields[], subject_fields[],
    difference_fields[], likely_cause_fields[], change_fields[];

void comparison_free(struct comparison *comparison);

static inline bool comparison_is_fleet(const struct comparison *comparison)
{
    return comparison->mode == COMPARISON_FLEET;
}

/* Whether it is before against after, so that only the second side can be at fault. */
static inline bool comparison_is_of_one_node(const struct comparison *comparison)
{
    return !comparison_is_fleet(comparison) && !comparison->two_hosts;
}

static inline bool subject_is_matched(const struct subject *subject)
{
    return subject->match != MATCH_MISSING && subject->match != MATCH_NONE;
}

/* Whether both are one card in one run, through any back ends. */
bool subject_same_card(const struct subject *left, const struct subject *right);

/* Whether a slower link would lower its rate. */
bool row_crosses_link(const struct row *row);

/* The row, or the reference where there is no row. */
static inline const struct row *change_cell(const struct change *change)
{
    return change->row ? change->row : change->reference;
}

static inline bool change_has_ratio(const struct change *change)
{
    return !isnan(change->ratio);
}

#endif
