/* A device by itself: its headline rates, and its transfers against what its link should carry. */
#include "src/judge/compare/parts.h"
#include "src/model/link.h"

#include <math.h>
#include <string.h>

/* The ceiling in use, or the card's own where the link is found to fall short of that. */
static double due_ceiling(const struct record *record)
{
    const struct card *card = record->card;

    if (!record->diagnosis ||
        !(card_finding(card, CAUSE_LINK_NARROW) || card_finding(card, CAUSE_LINK_SLOW)))
        return card->ceiling_gbps;

    const struct link_figures *link = &record->diagnosis->link;
    return fmax(card->ceiling_gbps, link_gbps(link_due_speed_gts(link), link_due_width(link)));
}

static double rate_or_nan(const struct row *row)
{
    return row ? row->gbps : NAN;
}

static const struct row *memory_row(const struct record *record)
{
    EACH_ROW (row, record) {
        if (row->tier == TIER_DEVICE && row->pattern == PATTERN_STREAM && row_has_rate(row))
            return row;
    }
    return NULL;
}

static struct headline headline_of(const struct record *record)
{
    return (struct headline){
        .h2d_gbps = rate_or_nan(record_link_row(record, DIRECTION_H2D)),
        .d2h_gbps = rate_or_nan(record_link_row(record, DIRECTION_D2H)),
        .memory_gbps = rate_or_nan(memory_row(record)),
        .ceiling_gbps = due_ceiling(record),
        .noise_percent = NAN,
    };
}

bool device_is_busy(struct device_of device)
{
    return card_finding(device.record->card, CAUSE_BUSY) != NULL;
}

bool device_same_release(struct device_of left, struct device_of right)
{
    return strcmp(left.input->run.version, right.input->run.version) == 0;
}

struct subject *add_subject(struct comparison *comparison, struct compared_run *run,
                            struct device_of device)
{
    const struct record *record = device.record;
    struct subject *subject = LIST_ADD(&comparison->devices);

    if (!subject)
        return NULL;
    *subject = (struct subject){
        .device = device,
        .run = run,
        .file = device.input->path,
        .host_name = string_or_null(device.input->run.host.name),
        .date = string_or_null(device.input->run.host.date),
        .backend = string_or_null(record->backend),
        .name = string_or_null(record->name),
        .pci = string_or_null(record->pci),
        .error = string_or_null(record->error),
        .result = (int)record->card->result,
        .findings = record->card->findings,
        .busy = device_is_busy(device),
        .match = MATCH_NONE,
        .peers = NONE,
        .headline = headline_of(record),
    };
    return subject;
}

enum status compare_ceiling(struct subject *subject)
{
    const struct card *card = subject->device.record->card;
    const struct finding *slow = card_finding(card, CAUSE_SLOW_TRANSFER);

    if (!slow || finding_result(slow) != RESULT_FAIL ||
        subject->device.record != card->records.items[0])
        return STATUS_OK;
    subject->slow_transfer = card->least_row;

    struct difference *difference = LIST_ADD(&subject->facts);
    if (!difference)
        return STATUS_NO_MEMORY;
    *difference = (struct difference){
        .fact = "link_share",
        .label = "share of the link's ceiling",
        .value = phrase_format("%.0f%%", floor(100 * card->least_gbps / card->ceiling_gbps)),
        .reference_value = phrase_format("over %.0f%%", 100 * LINK_POOR_SHARE),
        .worse = true,
    };
    return STATUS_OK;
}
