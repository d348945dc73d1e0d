#include "src/present/run/answer.h"

#include <math.h>
#include <string.h>

#define LABEL_WIDTH 20
/* An interval is shown, in place of its middle, if it reaches further than both of these. */
#define WIDE_POINTS 0.005
#define WIDE_SHARE 0.25
#define OPEN_ENDED 5
#define LEAST_SHOWN 0.001
#define HALF 0.5
#define LARGE_COST 1.25

void answer_add(struct answer *answer, struct answer_line line)
{
    int64_t memory = answer->lead->memory_bytes;

    if (line.topic == TOPIC_WINDOW && memory > 0 && line.window >= memory)
        line = (struct answer_line){
            TOPIC_WINDOW, line.window, phrase_format("nothing"),
            .text = phrase_format("It covers all device memory, so nothing needs staging.")};
    for (const struct answer_line *old = answer->lines; old < answer->lines + answer->count;
         old++) {
        if (old->topic == line.topic && old->window == line.window &&
            strcmp(old->label.text, line.label.text) == 0 &&
            (line.label.text[0] || strcmp(old->text.text, line.text.text) == 0))
            return;
    }
    if (answer->count < ANSWER_MOST_LINES)
        answer->lines[answer->count++] = line;
}

static struct phrase phrase_factor(double factor)
{
    return phrase_fixed(factor, factor < 1.095 ? 2 : factor < 9.95);
}

struct phrase phrase_times(struct ratio ratio)
{
    if (ratio.high > OPEN_ENDED * ratio.low && ratio_is_a_cost(ratio))
        return phrase_format("over %sx", phrase_factor(1 / ratio.high).text);
    if (ratio.high > (1 + 2 * WIDE_SHARE) * ratio.low && ratio.low > 0)
        return phrase_format("%s to %sx", phrase_factor(1 / ratio.high).text,
                             phrase_factor(1 / ratio.low).text);
    return phrase_format("%sx", phrase_factor(1 / ratio.value).text);
}

/* A bound is rounded outwards, so that it stays true. */
static struct phrase phrase_bound(double share, double (*outwards)(double))
{
    double steps = share < 0.1 ? 10 : 1;

    return phrase_format("%g", outwards(100 * steps * share) / steps);
}

struct phrase phrase_cost(struct ratio ratio)
{
    double cost = 1 - ratio.value;

    if (!(ratio.low <= ratio.high) || !isfinite(1000 * (ratio.low + ratio.value)))
        return phrase_format("unknown: too few samples");
    if (ratio.low >= 1)
        return phrase_format("nothing: %s faster", PERCENT(-cost));
    if (!ratio_is_a_cost(ratio) && ratio.low <= HALF)
        return phrase_format("unknown: too noisy");
    bool is_wide = ratio.high - ratio.low > 2 * fmax(WIDE_POINTS, WIDE_SHARE * cost);
    if (!ratio_is_a_cost(ratio) || (is_wide && ratio.high > 1 - LEAST_SHOWN))
        return phrase_format("under %s%%", phrase_bound(1 - ratio.low, ceil).text);
    if (ratio.value <= HALF)
        return phrase_format("%s the time", phrase_times(ratio).text);
    if (is_wide)
        return phrase_format("%s to %s%%", phrase_bound(1 - ratio.high, floor).text,
                             phrase_bound(1 - ratio.low, ceil).text);
    return phrase_format("%.*f%%", cost < 0.0995, 100 * cost);
}

struct phrase phrase_change(const struct row *from, const struct row *to, struct ratio ratio)
{
    double medians = to->gbps / from->gbps;

    if (medians < ratio.low || medians > ratio.high)
        return phrase_format("of %s GB/s", NUMBER(from->gbps));
    return phrase_format("%s -> %4s GB/s", NUMBER(from->gbps), NUMBER(to->gbps));
}

void answer_gain(struct answer *answer, const char *label, const struct row *row,
                 const struct row *better)
{
    if (!row_has_rate(row) || !row_has_rate(better))
        return;

    struct ratio ratio = row_unpaired_ratio(row, better);
    if (ratio_is_a_cost(ratio))
        answer_add(answer, (struct answer_line){
                               .topic = TOPIC_GAIN,
                               .label = phrase_format("by %s", label),
                               .text = phrase_times(ratio),
                               .figures = phrase_change(row, better, (struct ratio){NAN, NAN, NAN}),
                               .amount = 1 / ratio.value,
                           });
}

struct phrase phrase_topic(const struct answer_line *line)
{
    static const char *const headings[TOPIC_COUNT] = {
        [TOPIC_SMALLEST_WINDOW] = "The smallest window within 5% of direct",
        [TOPIC_SPILL] = "Too much data would cost",
        [TOPIC_GAIN] = "Your code can gain",
        [TOPIC_BREAK_EVEN] = "Offloading a memory-bound kernel pays",
    };

    if (line->topic == TOPIC_WINDOW)
        return phrase_format("A %s window would cost", BYTES(line->window));
    return phrase_format("%s", headings[line->topic]);
}

static bool go_together(const struct answer_line *left, const struct answer_line *right)
{
    return left->topic == right->topic && left->window == right->window;
}

static void present_code(struct page *page, const char *code)
{
    while (code && *code) {
        size_t length = strcspn(code, "\n");

        page_add(page, PART_VERBATIM, "  %.*s", (int)length, code);
        code += length + (code[length] != '\0');
    }
}

static void present_group(struct page *page, const struct answer *answer,
                          const struct answer_line *first, bool with_advice)
{
    const struct answer_line *end = answer->lines + answer->count;

    page_add(page, PART_HEADING, "%s", phrase_topic(first).text);
    page_labelled(page, LABEL_WIDTH, true);
    /* A window's large costs come first. */
    for (int small = 0; small < 2; small++) {
        for (const struct answer_line *line = first; line < end; line++) {
            if (!go_together(first, line) || !line->label.text[0] ||
                small != (line->topic == TOPIC_WINDOW && line->amount < LARGE_COST))
                continue;
            page_cell(page, "%s", line->label.text);
            page_cell(page, "%s", line->text.text);
            page_cell(page, "%s", line->figures.text);
        }
    }
    for (const struct answer_line *line = first; line < end && with_advice; line++) {
        if (!go_together(first, line) || line->label.text[0])
            continue;
        page_add(page, PART_ITEM, "%s", line->text.text);
        present_code(page, line->code);
    }
}

void answer_present(struct page *page, const struct answer *answer, bool with_advice)
{
    for (enum topic topic = 0; topic < TOPIC_COUNT; topic++) {
        for (size_t index = 0; index < answer->count; index++) {
            const struct answer_line *first = answer->lines;

            while (!go_together(first, &answer->lines[index]))
                first++;
            if (first == &answer->lines[index] && first->topic == topic)
                present_group(page, answer, first, with_advice);
        }
    }
}
