#include "src/judge/card.h"

#include "src/io/phrase.h"
#include "src/model/link.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SAME_CEILING 0.02
/* On a quiet host, the best sample is within 1% of the median. */
#define SCATTER 1.05
/* As in the PCIe test of NVIDIA's DCGM. */
#define TOLERATED_IN_A_TEST 80

/* What a finding about a diagnosis's own figures is, beside its cause. */
struct grounds {
    enum severity at_most;
    bool logged;
};

static const struct grounds proven = {SEVERITY_FAULT, false};

static enum status add_once(struct finding_list *findings, const char *cause, const char *text,
                            struct grounds grounds)
{
    if (findings_find(findings, cause))
        return STATUS_OK;

    struct finding *finding = findings_add(findings, cause, text);
    if (!finding)
        return STATUS_NO_MEMORY;
    finding->logged = grounds.logged;
    if (finding->severity > (int)grounds.at_most)
        finding->severity = (int)grounds.at_most;
    return STATUS_OK;
}

/* Stable, so that causes of one rank stay in the order in which they should be dealt with. */
static enum card_result put_in_order(struct finding_list *findings)
{
    for (size_t count = 1; count < findings->count; count++) {
        struct finding moved = findings->items[count];
        size_t place = count;

        for (; place > 0 && findings_order(&moved, &findings->items[place - 1]) < 0; place--)
            findings->items[place] = findings->items[place - 1];
        findings->items[place] = moved;
    }
    return findings->count > 0 ? finding_result(findings->items) : RESULT_PASS;
}

/* The first release named no cause for this, and only quoted the line. */
static bool quotes_lost_bar(const struct diagnosis *diagnosis)
{
    EACH_ITEM (quotation, diagnosis->evidence) {
        if (strcmp(string_or(quotation->about, ""), "other-bar") == 0)
            return true;
    }
    return false;
}

/* Earlier releases saved no severities. */
static enum status complete_findings(struct diagnosis *diagnosis)
{
    EACH_ITEM (cause, diagnosis->causes)
        TRY(add_once(&diagnosis->findings, *cause, "", proven));
    EACH_ITEM (finding, diagnosis->findings) {
        const struct cause *cause = finding_cause(finding);

        if (!finding->cause)
            TRY(string_set(&finding->cause, cause->id));
        if (!finding->text || !*finding->text)
            TRY(string_set(&finding->text, phrase_format("The card %s.", cause->brief).text));
        if (finding->severity == NONE)
            finding->severity = (int)cause->severity;
        if (finding->likely == true && finding->severity == SEVERITY_FAULT)
            finding->severity = SEVERITY_DOUBT;
    }
    return STATUS_OK;
}

static bool has_fault(const struct diagnosis *diagnosis, enum aspect aspect)
{
    EACH_ITEM (finding, diagnosis->findings) {
        if (finding->severity == SEVERITY_FAULT && finding_cause(finding)->aspect == aspect)
            return true;
    }
    return false;
}

/* A card that is not shown to be built small, or able to grow, is a doubt. */
static enum severity severity_of_small(const struct diagnosis *diagnosis)
{
    if (diagnosis->built_small == true || diagnosis_has(diagnosis, CAUSE_NOT_RESIZABLE))
        return SEVERITY_NOTE;
    return diagnosis->built_small == false || has_fault(diagnosis, ASPECT_APERTURE)
               ? SEVERITY_FAULT
               : SEVERITY_DOUBT;
}

static enum status add_symptom(struct diagnosis *diagnosis, enum cause_id cause,
                               struct grounds grounds)
{
    return add_once(
        &diagnosis->findings, causes[cause].id,
        string_or(diagnosis->summary, phrase_format("The card %s.", causes[cause].brief).text),
        grounds);
}

static enum status add_symptoms(struct diagnosis *diagnosis)
{
    if (diagnosis->silent == true)
        TRY(add_symptom(diagnosis, CAUSE_OFF_THE_BUS, proven));
    if (quotes_lost_bar(diagnosis))
        TRY(add_symptom(diagnosis, CAUSE_OTHER_BAR, proven));
    if (diagnosis->verdict == VERDICT_UNASSIGNED)
        TRY(add_symptom(diagnosis, CAUSE_UNASSIGNED, proven));
    if (diagnosis->driver_failed == true && !has_fault(diagnosis, ASPECT_START))
        TRY(add_symptom(diagnosis, CAUSE_DRIVER_FAILED, (struct grounds){SEVERITY_FAULT, true}));
    if (diagnosis->link.errors_in_test > TOLERATED_IN_A_TEST)
        TRY(add_once(&diagnosis->findings, causes[CAUSE_LINK_ERRORS].id,
                     phrase_format("The card's link had %lld errors during one short test.",
                                   (long long)diagnosis->link.errors_in_test)
                         .text,
                     proven));
    if (diagnosis->verdict == VERDICT_SMALL && diagnosis->kind != DEVICE_INTEGRATED)
        TRY(add_symptom(diagnosis, CAUSE_SMALL,
                        (struct grounds){severity_of_small(diagnosis), false}));
    return STATUS_OK;
}

/* Why the bus alone does not show a card that works, or NULL if it does. */
static const char *lack_of_evidence(const struct diagnosis *diagnosis)
{
    bool is_placed = diagnosis_placed_bytes(diagnosis) > 0;

    if (diagnosis->kind == DEVICE_INTEGRATED || diagnosis->kind == DEVICE_MACHINE)
        return NULL;
    if (diagnosis->kind == DEVICE_UNIDENTIFIED)
        return "It is not shown to be a card.";
    if (diagnosis->link.bypassed == true && (is_placed || diagnosis->vram_bytes > 0))
        return NULL;
    if (!is_placed)
        return "Nothing shows a card that has its address space.";
    return diagnosis->verdict == VERDICT_FULL || diagnosis->verdict == VERDICT_SMALL
               ? NULL
               : "Nothing shows whether the aperture is all that the card can have.";
}

/*
 * Newer evidence beats older. A card that has moved verified data did start, whatever the log
 * says. That does not show that other trouble in the log has ended, so it is left as a doubt.
 */
static enum status overrule_log(struct diagnosis *diagnosis)
{
    EACH_ITEM (finding, diagnosis->findings) {
        bool is_about_start = finding_cause(finding)->aspect == ASPECT_START;
        int at_most = is_about_start ? SEVERITY_NOTE : SEVERITY_DOUBT;
        char text[2 * STATUS_MESSAGE_SIZE];

        if (finding->logged != true || finding->severity <= at_most)
            continue;
        finding->severity = at_most;
        snprintf(text, sizeof text,
                 "The card has moved verified data since the log showed this: %s", finding->text);
        TRY(string_set(&finding->text, text));
    }
    return STATUS_OK;
}

static void confirm(struct finding_list *findings)
{
    struct finding *unconfirmed = findings_find(findings, causes[CAUSE_UNCONFIRMED].id);

    if (unconfirmed) {
        fields_free(finding_fields, unconfirmed);
        *unconfirmed = findings->items[--findings->count];
    }
}

enum status diagnosis_judge(struct diagnosis *diagnosis, bool moved_data)
{
    struct finding_list *findings = &diagnosis->findings;

    if (moved_data)
        confirm(findings);
    TRY(complete_findings(diagnosis));
    TRY(add_symptoms(diagnosis));
    if (moved_data)
        TRY(overrule_log(diagnosis));
    else if (put_in_order(findings) == RESULT_PASS && lack_of_evidence(diagnosis))
        TRY(add_once(findings, causes[CAUSE_UNCONFIRMED].id, lack_of_evidence(diagnosis), proven));
    diagnosis->result = (int)put_in_order(findings);
    return STATUS_OK;
}

enum status diagnoses_judge(struct diagnoses *found)
{
    bool has_card = false;

    found->result = found->doubts.count > 0 ? RESULT_UNCHECKED : RESULT_PASS;
    EACH_ITEM (diagnosis, found->devices) {
        TRY(diagnosis_judge(diagnosis, false));
        has_card |= diagnosis->kind != DEVICE_INTEGRATED && diagnosis->kind != DEVICE_MACHINE;
        if (diagnosis->result > found->result)
            found->result = diagnosis->result;
    }
    if (!has_card && found->result == RESULT_PASS)
        found->result = RESULT_UNCHECKED;
    return STATUS_OK;
}

/* An over-allocation that fails is an outcome of its experiment, and no wrong data. */
static const struct row *find_mismatch(const struct record *record)
{
    EACH_ROW (row, record) {
        if (row->status == ROW_FAILED && row->outcome == NONE)
            return row;
    }
    return NULL;
}

bool card_moved_data(const struct card *card)
{
    bool moved = false;

    EACH_ITEM (record, card->records) {
        if (find_mismatch(*record) || ((*record)->error[0] && (*record)->auxiliary != true))
            return false;
        EACH_ROW (row, *record)
            moved |= row_has_rate(row);
    }
    return moved;
}

static enum status add_measured(struct card *card, enum cause_id cause, enum severity severity,
                                const char *format, ...) PRINTF_LIKE(4);

static enum status add_measured(struct card *card, enum cause_id cause, enum severity severity,
                                const char *format, ...)
{
    char text[2 * STATUS_MESSAGE_SIZE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    struct finding *finding = findings_add(&card->findings, causes[cause].id, text);
    if (!finding)
        return STATUS_NO_MEMORY;
    finding->severity = (int)severity;
    finding->measured = true;
    return STATUS_OK;
}

static bool is_said_by_a_row(const struct record *record)
{
    EACH_ROW (row, record) {
        if (row->status == ROW_FAILED && row->reason[0] &&
            strncmp(row->reason, record->error, sizeof row->reason - 1) == 0)
            return true;
    }
    return false;
}

static enum status judge_record(struct card *card, const struct record *record)
{
    const struct row *mismatch = find_mismatch(record);

    if (mismatch && !card_finding(card, CAUSE_WRONG_DATA))
        TRY(add_measured(card, CAUSE_WRONG_DATA, SEVERITY_FAULT,
                         "Failed: %s. Such rows have no rate. Do not trust this card or its driver "
                         "until you know why.",
                         mismatch->reason[0] ? mismatch->reason : "the data came out wrong"));
    /* The card has been measured without an auxiliary back end that stops. */
    if (record->error[0] && !is_said_by_a_row(record))
        TRY(add_measured(card, CAUSE_BACKEND_STOPPED,
                         record->auxiliary == true ? SEVERITY_NOTE : SEVERITY_FAULT,
                         "The %s back end stopped: %s.", record->backend, record->error));
    if (record_has_stray_pages(record) && !card_finding(card, CAUSE_FAR_MEMORY))
        TRY(add_measured(
            card, CAUSE_FAR_MEMORY, SEVERITY_NOTE,
            "Only %.0f%% of the host pages are on NUMA node %lld, which may lower the rates.",
            floor(100 * (double)record->pages_placed / (double)record->pages_checked),
            (long long)record->numa_node));
    return STATUS_OK;
}

/* The link as it was read under load, but no more than the card is meant to get. */
static double ceiling_of(const struct record *record)
{
    const struct link_figures *link = record->diagnosis ? &record->diagnosis->link : NULL;

    if (record->kind == KIND_CPU || record->shares_host_memory == true ||
        (link && link->bypassed == true))
        return NAN;
    if (link && link->due_speed_gts < link->max_speed_gts && record->link_gbps > 0)
        return fmin(record->link_gbps, link_gbps(link->due_speed_gts, link->due_width));
    return record->link_gbps;
}

/* Other traffic only ever slows a link, so its best sample, by any back end, speaks for it. */
static const struct row *best_transfer(const struct card *card, enum direction direction,
                                       double *gbps)
{
    const struct row *best = NULL;

    *gbps = NAN;
    EACH_ITEM (record, card->records) {
        const struct row *row = record_link_row(*record, direction);

        if (row && row_shows_link(row, card->ceiling_gbps) &&
            !(record_best_gbps(*record, direction) <= *gbps)) {
            best = row;
            *gbps = record_best_gbps(*record, direction);
        }
    }
    return best;
}

static bool can_do_more(const struct card *card)
{
    const struct diagnosis *diagnosis = card->records.items[0]->diagnosis;

    if (!diagnosis)
        return false;

    const struct link_figures *link = &diagnosis->link;
    return link_gbps(link_due_speed_gts(link), link_due_width(link)) >
           card->ceiling_gbps * (1 + SAME_CEILING);
}

static enum link_grade grade_link(struct card *card)
{
    double highest_median = NAN;
    double lowest_median = NAN;

    for (enum direction direction = DIRECTION_H2D; direction <= DIRECTION_D2H; direction++) {
        double gbps = NAN;
        const struct row *row = best_transfer(card, direction, &gbps);

        if (!row)
            continue;
        card->link_scatters |= gbps > SCATTER * row->gbps;
        highest_median = fmax(highest_median, row->gbps);
        lowest_median = fmin(lowest_median, row->gbps);
        if (!(gbps >= card->least_gbps)) {
            card->least_row = row;
            card->least_gbps = gbps;
        }
    }

    double share = card->least_gbps / card->ceiling_gbps;
    if (isnan(share))
        return GRADE_UNKNOWN;
    if (share < LINK_POOR_SHARE)
        return GRADE_LOW;
    if (highest_median > card->ceiling_gbps)
        return GRADE_IMPOSSIBLE;
    if (can_do_more(card))
        return GRADE_BELOW_CARD;
    if (share < LINK_USUAL_SHARE)
        return card->link_scatters ? GRADE_UNSTEADY : GRADE_A_LITTLE_LOW;
    return lowest_median < LINK_USUAL_SHARE * card->ceiling_gbps ? GRADE_UNSTEADY : GRADE_USUAL;
}

static enum status judge_transfers(struct card *card)
{
    bool is_busy = false;

    card->ceiling_gbps = NAN;
    card->least_gbps = NAN;
    card->link_scatters = false;
    EACH_ITEM (record, card->records) {
        card->ceiling_gbps = fmax(card->ceiling_gbps, ceiling_of(*record));
        is_busy |= (*record)->busy == true;
    }
    card->link_grade = grade_link(card);

    /* Other work cannot have made a card look better than it is. */
    bool is_cleared = card_moved_data(card) && card->link_grade > GRADE_LOW;
    if (is_busy)
        return add_measured(card, CAUSE_BUSY, is_cleared ? SEVERITY_NOTE : SEVERITY_DOUBT,
                            "The card was busy with other work, so no conclusion is drawn. Run "
                            "this again when it is idle.");
    if (card->link_grade != GRADE_LOW)
        return STATUS_OK;
    /* A link that has lost lanes or speed carries half at most. */
    if (card->link_scatters && card->least_gbps > card->ceiling_gbps / 2)
        return add_measured(card, CAUSE_SLOW_TRANSFER, SEVERITY_DOUBT,
                            "The link is slow and unsteady, most likely from other traffic on the "
                            "host. Run this again when the host is quiet.");
    return add_measured(card, CAUSE_SLOW_TRANSFER, SEVERITY_FAULT,
                        "The link is slow. Other traffic on the host or a far NUMA node can cause "
                        "that; 'sudo apertest doctor' checks the link itself.");
}

/* Each back end's record has a diagnosis from just after it ran. The graver word stands. */
static enum status take_findings(struct card *card, const struct diagnosis *diagnosis)
{
    EACH_ITEM (finding, diagnosis->findings) {
        struct finding *kept = findings_find(&card->findings, finding->cause);

        if (kept && kept->severity >= finding->severity)
            continue;
        if (!kept && !(kept = findings_add(&card->findings, finding->cause, "")))
            return STATUS_NO_MEMORY;
        kept->severity = finding->severity;
        kept->likely = finding->likely;
        kept->logged = finding->logged;
        TRY(string_set(&kept->text, finding->text));
    }
    return STATUS_OK;
}

enum status card_judge(struct card *card)
{
    bool moved_data = card_moved_data(card);

    findings_free(&card->findings);
    EACH_ITEM (item, card->records) {
        struct record *record = *item;

        record->card = card;
        if (record->diagnosis) {
            TRY(diagnosis_judge(record->diagnosis, moved_data));
            TRY(take_findings(card, record->diagnosis));
        }
        TRY(judge_record(card, record));
    }
    TRY(judge_transfers(card));
    card->result = put_in_order(&card->findings);
    return STATUS_OK;
}

static enum card_result accept(struct finding_list *findings, enum aspect aspect)
{
    if (aspect == causes[CAUSE_UNCONFIRMED].aspect)
        confirm(findings);
    EACH_ITEM (finding, *findings) {
        if (finding_cause(finding)->aspect == aspect)
            finding->severity = SEVERITY_NOTE;
    }
    return put_in_order(findings);
}

void card_accept(struct card *card, enum aspect aspect)
{
    card->result = accept(&card->findings, aspect);
    EACH_ITEM (record, card->records) {
        struct diagnosis *diagnosis = (*record)->diagnosis;

        if (diagnosis)
            diagnosis->result = (int)accept(&diagnosis->findings, aspect);
    }
}

void diagnosis_follow(struct diagnosis *diagnosis, const struct diagnosis *before)
{
    EACH_ITEM (finding, diagnosis->findings) {
        if (finding->logged == true && !findings_find(&before->findings, finding->cause))
            finding->logged = false;
    }
    if (diagnosis->link.errors > 0 && diagnosis->link.errors >= before->link.errors)
        diagnosis->link.errors_in_test =
            diagnosis->link.errors - (before->link.errors > 0 ? before->link.errors : 0);
}

/* A diagnosis has each device once, and may have the same address on many hosts. */
static struct card *card_of(struct run *run, const struct record *record)
{
    for (size_t index = 0; record->backend[0] && record->pci[0] && index < run->cards.count;
         index++) {
        if (strcmp(run->cards.items[index].records.items[0]->pci, record->pci) == 0)
            return &run->cards.items[index];
    }
    return LIST_ADD(&run->cards);
}

enum status run_judge(struct run *run)
{
    for (size_t index = 0; index < run->count; index++) {
        struct card *card = card_of(run, &run->records[index]);
        struct record **added = card ? list_add(&card->records, sizeof(struct record *)) : NULL;

        if (!added)
            return STATUS_NO_MEMORY;
        *added = &run->records[index];
    }
    EACH_ITEM (card, run->cards)
        TRY(card_judge(card));
    return STATUS_OK;
}
