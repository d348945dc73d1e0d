#include "src/model/run.h"

#include "src/io/clean.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define WELL_PLACED 0.95
#define LONG_ENOUGH_SECONDS 0.001

const char *const kind_names[] = {"gpu", "cpu", NULL};

#define INTEGER(member) FIELD(struct record, member, FIELD_INTEGER, NULL)
#define REAL(member) FIELD(struct record, member, FIELD_REAL, NULL)
#define FLAG(member) FIELD(struct record, member, FIELD_FLAG, NULL)
#define TEXT(member) FIELD(struct record, member, FIELD_TEXT, NULL)

const struct field record_fields[] = {
    RECORD_IDENTITY,
    FIELD_AS("companion", struct record, auxiliary, .type = FIELD_FLAG, .size = sizeof(int)),
    FLAG(shares_host_memory),
    REAL(link_gbps),
    INTEGER(numa_node),
    INTEGER(device_node),
    INTEGER(pages_checked),
    INTEGER(pages_placed),
    REAL(start_seconds),
    REAL(compile_seconds),
    REAL(allocate_seconds),
    REAL(warm_up_seconds),
    TEXT(error),
    FLAG(busy),
    TEXT(uuid),
    TEXT(slot),
    TEXT(serial),
    TEXT(vbios),
    LIST_FIELD(struct record, notes, .type = FIELD_STRING),
    FIELD_AS("aperture", struct record, diagnosis, .type = FIELD_OPTIONAL,
             .size = sizeof(struct diagnosis), .inner = diagnosis_fields),
    OBJECTS_FIELD("results", "row", struct record, rows, struct row, row_fields),
    {0},
};

_Static_assert(offsetof(struct run, count) - offsetof(struct run, records) ==
                   offsetof(struct any_list, count),
               "a run's records are a list");

const struct field run_fields[] = {
    FIELD(struct run, complete, FIELD_FLAG, NULL),
    LIST_FIELD(struct run, driver_faults, .type = FIELD_STRING),
    OBJECTS_FIELD("devices", "device", struct run, records, struct record, record_fields),
    {0},
};

struct record *run_add_record(struct run *run)
{
    struct record *record = list_add((char *)run + offsetof(struct run, records), sizeof *record);

    if (record)
        fields_clear(record_fields, record);
    return record;
}

void run_free(struct run *run)
{
    if (run->profile)
        fields_free(profile_fields, run->profile);
    free(run->profile);
    EACH_ITEM (card, run->cards)
        card_free(card);
    free(run->cards.items);
    run->cards.items = NULL;
    run->cards.count = 0;
    string_list_free(&run->doubts);
    fields_free(run_fields, run);
}

bool run_has_kind(const struct run *run, enum kind kind)
{
    for (size_t index = 0; index < run->count; index++) {
        if (run->records[index].kind == (int)kind)
            return true;
    }
    return false;
}

bool run_lost_its_gpu(const struct run *run)
{
    return run->driver_faults.count > 0 && !run_has_kind(run, KIND_GPU);
}

bool run_is_diagnosis(const struct run *run)
{
    return strcmp(run->command, "doctor") == 0;
}

bool run_check_did_not_pass(const struct run *run)
{
    return strcmp(run->command, "check") == 0 && strcmp(run->result, "pass") != 0;
}

const struct row *record_find(const struct record *record, const struct row *like)
{
    EACH_ROW (row, record) {
        if (row_has_rate(row) && row_same_cell(row, like))
            return row;
    }
    return NULL;
}

static bool is_better_witness(const struct row *row, const struct row *best)
{
    if (!best || row_fills_link(row) != row_fills_link(best))
        return !best || row_fills_link(row);
    return row->size_bytes != best->size_bytes ? row->size_bytes > best->size_bytes
                                               : row->gbps > best->gbps;
}

const struct row *record_link_row(const struct record *record, enum direction direction)
{
    const struct row *best = NULL;

    EACH_ROW (row, record) {
        if (row->experiment == EXPERIMENT_TRANSFER && row->path == PATH_DIRECT &&
            row->together <= 1 && row->direction == (int)direction && row_has_rate(row) &&
            is_better_witness(row, best))
            best = row;
    }
    return best;
}

bool record_has_stray_pages(const struct record *record)
{
    return record->numa_node != NONE && record->pages_checked > 0 &&
           (double)record->pages_placed < WELL_PLACED * (double)record->pages_checked;
}

enum status record_take_diagnosis(struct record *record, struct diagnosis *diagnosis)
{
    if (record->diagnosis)
        fields_free(diagnosis_fields, record->diagnosis);
    else
        record->diagnosis = malloc(sizeof *diagnosis);
    if (!record->diagnosis)
        return status_out_of_memory();
    if (diagnosis->slot)
        text_copy_clean(record->slot, sizeof record->slot, diagnosis->slot);
    if (diagnosis->uuid && !record->uuid[0])
        text_copy_clean(record->uuid, sizeof record->uuid, diagnosis->uuid);
    *record->diagnosis = *diagnosis;
    fields_clear(diagnosis_fields, diagnosis);
    return STATUS_OK;
}

bool row_shows_link(const struct row *row, double gbps)
{
    return row_fills_link(row) || (row->host_memory == HOST_PINNED && row->mover == MOVER_DMA &&
                                   (double)row->size_bytes >= gbps * 1e9 * LONG_ENOUGH_SECONDS);
}

double record_best_gbps(const struct record *record, enum direction direction)
{
    const struct row *largest = record_link_row(record, direction);
    double best = NAN;

    EACH_ROW (row, record) {
        if (row->direction == (int)direction && row->host_memory == HOST_PINNED &&
            (row == largest || row_fills_link(row)))
            best = fmax(best, row_best_gbps(row));
    }
    return best;
}

const struct finding *card_finding(const struct card *card, enum cause_id cause)
{
    return findings_find(&card->findings, causes[cause].id);
}

void card_free(struct card *card)
{
    free((void *)card->records.items);
    findings_free(&card->findings);
}
