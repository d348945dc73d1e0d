/* One run of a measuring command: all that is saved, and all that any view may draw from. */
#ifndef APERTEST_MODEL_RUN_H
#define APERTEST_MODEL_RUN_H

#include "src/model/diagnosis.h"
#include "src/model/document.h"
#include "src/model/profile.h"
#include "src/model/row.h"

enum kind {
    KIND_GPU,
    KIND_CPU,
};

/* Unknown values are as in a row. */
struct record {
    char backend[32];
    int64_t index; /* NONE for the host fallback */
    char name[256];
    int kind;
    char pci[20];
    char driver[96];
    char runtime[96];
    int64_t memory_bytes;

    int auxiliary; /* another back end on the card before it, for what that one cannot measure */
    int shares_host_memory;
    double link_gbps; /* the ceiling in one direction */
    int64_t numa_node;
    int64_t device_node;
    int64_t pages_checked;
    int64_t pages_placed;
    double start_seconds;
    double compile_seconds;
    double allocate_seconds;
    double warm_up_seconds;
    char error[STATUS_MESSAGE_SIZE];
    int busy; /* other work ran on the card */
    char uuid[96];
    char slot[48];
    char serial[32];
    char vbios[48];

    struct string_list notes;
    struct diagnosis *diagnosis; /* doctor's word on the card, or NULL */
    struct row_list rows;
    const struct card *card; /* once the run is judged; this is not saved */
};

/* How a card's large transfers stand to its link. */
enum link_grade {
    GRADE_UNKNOWN,
    GRADE_LOW,
    GRADE_A_LITTLE_LOW,
    GRADE_UNSTEADY, /* low most of the time, and its samples scatter */
    GRADE_USUAL,
    GRADE_BELOW_CARD, /* the link in use is less than the card can do */
    GRADE_IMPOSSIBLE,
};

/*
 * One device: its records from every back end, which have its diagnosis, and what card_judge()
 * makes of them. Commands word that, and decide nothing. It owns only its two lists.
 */
struct card {
    struct LIST_OF(struct record *) records;
    struct finding_list findings; /* the gravest first */
    enum card_result result;
    enum link_grade link_grade;
    double ceiling_gbps;         /* of the link in use, or NAN */
    const struct row *least_row; /* the large transfer whose best sample is the lowest, or NULL */
    double least_gbps;           /* that sample */
    bool link_scatters;          /* a best sample is well above its median, as with other traffic */
};

/* NULL if it has none with that cause. */
const struct finding *card_finding(const struct card *card, enum cause_id cause);

void card_free(struct card *card);

/* The first RECORD_IDENTITY_FIELDS say what the device is; the rest, how the run went. */
extern const struct field record_fields[];
#define RECORD_IDENTITY_FIELDS 8
#define RECORD_IDENTITY                                                                            \
    FIELD(struct record, backend, FIELD_TEXT, NULL),                                               \
        FIELD(struct record, index, FIELD_INTEGER, NULL),                                          \
        FIELD(struct record, name, FIELD_TEXT, NULL),                                              \
        FIELD(struct record, kind, FIELD_NAME, kind_names),                                        \
        FIELD(struct record, pci, FIELD_TEXT, NULL),                                               \
        FIELD(struct record, driver, FIELD_TEXT, NULL),                                            \
        FIELD(struct record, runtime, FIELD_TEXT, NULL),                                           \
        FIELD(struct record, memory_bytes, FIELD_INTEGER, NULL)

extern const char *const kind_names[];

#define RUN_REASON_SIZE 128

/* Owns its records; start from zero and end with run_free(). */
struct run {
    char version[32];
    char command[32];
    int complete;
    struct string_list driver_faults; /* why devices could not be listed or tried out */
    struct host host;
    struct record *records; /* with `count`, laid out as a LIST_OF() */
    size_t count;
    struct LIST_OF(struct card) cards; /* from run_judge(), after which no record may move */
    struct string_list doubts;    /* of a diagnosis that was loaded, about its input as a whole */
    char unknown_experiments[96]; /* of a later release, whose rows were left out on loading */
    struct profile *profile;      /* owned; a saved profile has this and no records */
    struct checkup *checkup;      /* all of what check saved, or NULL; see run_unload() */
    char result[16];              /* these two are set on loading a check or a diagnosis */
    char reason[RUN_REASON_SIZE];
};

/* What follows the envelope. */
extern const struct field run_fields[];

/* Adds a blank record, which may move the earlier ones. NULL when memory runs out. */
struct record *run_add_record(struct run *run);
void run_free(struct run *run);

bool run_has_kind(const struct run *run, enum kind kind);

/* Whether a driver failed, and only a CPU was left to measure. */
bool run_lost_its_gpu(const struct run *run);

/* Whether it was saved by doctor, so that its records have an aperture and no rows. */
bool run_is_diagnosis(const struct run *run);

/* Whether it was saved by check, with any result but a pass. */
bool run_check_did_not_pass(const struct run *run);

struct run_list LIST_OF(struct run);

/* Moves the diagnosis into the record, in place of any earlier one, and leaves it cleared. */
enum status record_take_diagnosis(struct record *record, struct diagnosis *diagnosis);

/* NOLINTBEGIN(bugprone-macro-parentheses): `name` is being declared */
#define EACH_ROW(name, record)                                                                     \
    for (const struct row *name = (record)->rows.items;                                            \
         (name) && (name) < (record)->rows.items + (record)->rows.count; (name)++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The first row that is the same cell as `like` and has a rate, or NULL. */
const struct row *record_find(const struct record *record, const struct row *like);

/* The direct transfer that best shows what the link carries, or NULL. */
const struct row *record_link_row(const struct record *record, enum direction direction);

/* Whether a transfer is long enough for its fixed costs not to count, at about this rate. */
bool row_shows_link(const struct row *row, double gbps);

/* The best sample of the largest pinned direct transfers that way, or NAN. */
double record_best_gbps(const struct record *record, enum direction direction);

/* Whether a notable share of the host pages was found off the NUMA node that was meant. */
bool record_has_stray_pages(const struct record *record);

static inline bool record_is_fallback(const struct record *record)
{
    return record->kind == KIND_CPU && record->index == NONE;
}

#endif
