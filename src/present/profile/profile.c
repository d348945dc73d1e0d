#include "src/present/profile/profile.h"

#include "src/present/page/wording.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LABEL_WIDTH 7
#define MOST_FINDINGS 6
#define MOST_SITES 30
#define PLACE_WIDTH 26

#define SECONDS(seconds) (phrase_seconds(seconds).text)

struct phrase phrase_place(const struct code_place *place)
{
    if (place->file)
        return phrase_format("%s:%lld", basename(place->file), (long long)place->line);
    if (!place->module)
        return phrase_format("unknown");
    return phrase_format("%.80s%s%.40s+0x%llx%s", string_or(place->function, ""),
                         place->function ? " (" : "", basename(place->module),
                         (long long)place->offset, place->function ? ")" : "");
}

/* An interpreter's name says little without its script's. */
struct phrase phrase_program(const struct program *program)
{
    const char *name =
        program->argv.count > 0 ? string_or(program->argv.items[0], "") : "The program";
    const char *script = program->argv.count > 1 ? string_or(program->argv.items[1], "") : "";
    const char *suffix = string_or(strrchr(script, '.'), "");
    bool is_script = strcmp(suffix, ".py") == 0 || strcmp(suffix, ".sh") == 0;

    return is_script ? phrase_format("%s %s", basename(name), basename(script))
                     : phrase_format("%s", *name == '/' ? basename(name) : name);
}

static bool saw_work(const struct profile *profile)
{
    return profile->sites.count > 0 || profile->totals.kernels > 0;
}

static bool is_cause(const struct program_finding *finding, enum cause_id cause)
{
    return strcmp(string_or(finding->cause, ""), causes[cause].id) == 0;
}

static bool is_alternative(const struct program_finding *finding)
{
    return cause_is_alternative(cause_find(string_or(finding->cause, "")));
}

static bool is_of_room(const struct program_finding *finding)
{
    return is_cause(finding, CAUSE_SPILLED) || is_cause(finding, CAUSE_OVER_APERTURE);
}

static void add_headline(struct page *page, const struct profile *profile)
{
    static const char *const bounds[] = {
        [BOUND_BY_TRANSFERS] = ", and is bound by transfers",
        [BOUND_BY_KERNELS] = ", and is bound by its kernels",
        [BOUND_BY_HOST] = ", and is bound by the host",
    };
    const struct program *program = &profile->program;

    if (program->pid != NONE)
        page_add(page, PART_PARAGRAPH, "%s, process %lld, runs", phrase_program(program).text,
                 (long long)program->pid);
    else
        page_add(page, PART_PARAGRAPH, "%s took %s", phrase_program(program).text,
                 SECONDS(program->seconds));
    if (profile->devices.count > 0)
        page_append(page, " on %s", profile->devices.items->name);
    if (profile->devices.count > 1)
        page_append(page, " and %zu more", profile->devices.count - 1);
    page_append(page, "%s.", profile->totals.bound == NONE ? "" : bounds[profile->totals.bound]);
    if (program->signal > 0)
        page_append(page, " It was ended by signal %lld (%s).", (long long)program->signal,
                    strsignal((int)program->signal));
    else if (program->exit_status > 0)
        page_append(page, " It exited with status %lld.", (long long)program->exit_status);
    if (profile->totals.modelled == true)
        page_append(page, " Its copies are modelled: its map clauses would make them on a GPU.");
    if (!saw_work(profile) && program->pid == NONE)
        page_append(page, " No copy or kernel was seen.");
}

static void add_time(struct page *page, const struct profile *profile)
{
    const struct totals *totals = &profile->totals;
    double whole = profile->program.seconds;
    const struct {
        const char *name;
        double share;
        double least;
    } parts[] = {
        {"copying", totals->exposed_copy_seconds / whole, 0},
        {"in kernels", totals->kernel_seconds / whole, 0},
        {"allocating", totals->allocation_seconds / whole, 0.01},
        {"starting and ending", 1 - totals->active_seconds / whole, 0.1},
        {"in apertest", totals->comparing_seconds / whole, 0.05},
    };
    double rest = 1;

    page_cell(page, "Time");
    page_cell(page, "%s", "");
    for (size_t index = 0; index < COUNT_OF(parts); index++) {
        if (!(parts[index].share >= parts[index].least))
            continue;
        page_append(page, "%s %s, ", WHOLE_PERCENT(parts[index].share), parts[index].name);
        rest -= parts[index].share;
    }
    page_append(page, "%s elsewhere", WHOLE_PERCENT(fmax(0, rest)));
}

static void add_copies(struct page *page, const struct profile *profile)
{
    const struct totals *totals = &profile->totals;
    double timed_bytes = 0;

    EACH_ITEM (site, profile->sites)
        timed_bytes += site_crosses_link(site) && site->seconds > 0 ? (double)site->bytes : 0;
    page_cell(page, "Copies");
    if (totals->copies <= 0) {
        page_cell(page, "None was seen.");
        return;
    }
    page_cell(page, "%s up, %s down", BYTES(totals->h2d_bytes), BYTES(totals->d2h_bytes));
    if (totals->peer_bytes > 0)
        page_append(page, ", %s between cards", BYTES(totals->peer_bytes));
    if (timed_bytes > 0)
        page_append(page, ", at %s GB/s.", NUMBER(timed_bytes / totals->copy_seconds / 1e9));
    else
        page_append(page, ", in %lld cop%s.", (long long)totals->copies,
                    totals->copies == 1 ? "y" : "ies");
    if (timed_bytes > 0 && totals->link_gbps > 0)
        page_append(page, " This link can do %.0f.", totals->link_gbps);
}

static void add_figures(struct page *page, const struct profile *profile)
{
    const struct totals *totals = &profile->totals;
    double moved = (double)(totals->h2d_bytes + totals->d2h_bytes);
    /* The first copies are always sampled, if they can be read at all. */
    bool may_compare_more = totals->content == COMPARE_NONE ||
                            (totals->content != COMPARE_ALL && totals->sampled_bytes > 0);

    page_labelled(page, LABEL_WIDTH, false);
    if (saw_work(profile) && totals->modelled != true)
        add_time(page, profile);
    if (saw_work(profile))
        add_copies(page, profile);
    present_memory(page, profile);
    if (totals->sampled_bytes > 0 || totals->unproven_bytes > 0) {
        page_cell(page, "Content");
        page_cell(page, "%s was spot-checked for repeats, and %s in full.",
                  WHOLE_PERCENT((double)totals->sampled_bytes / moved),
                  WHOLE_PERCENT((double)totals->compared_bytes / moved));
    }
    if (totals->unproven_bytes > 0)
        page_append(page, " Of %s, it is not known whether it repeats%s.",
                    BYTES(totals->unproven_bytes), may_compare_more ? "; try --content=all" : "");
}

/* Its text without the advice, which ends it. */
static int length_of_fact(const struct program_finding *finding)
{
    const char *text = string_or(finding->text, "");
    const char *advice = finding->advice && *finding->advice ? strstr(text, finding->advice) : NULL;

    return (int)(advice && advice > text ? (size_t)(advice - 1 - text) : strlen(text));
}

static bool is_listed(const struct program_finding *finding)
{
    return !is_alternative(finding) && !is_cause(finding, CAUSE_RAN_ON_HOST) &&
           !is_of_room(finding);
}

static bool share_advice(const struct program_finding *left, const struct program_finding *right)
{
    return strcmp(string_or(left->advice, ""), string_or(right->advice, "")) == 0;
}

static void add_finding(struct page *page, const struct program_finding *finding, int width)
{
    page_cell(page, "%-*s %9s", width, phrase_place(&finding->place).text,
              !isnan(finding->saving_seconds)                ? SECONDS(finding->saving_seconds)
              : is_cause(finding, CAUSE_REPEATED_ALLOCATION) ? ""
                                                             : BYTES(finding->bytes));
    page_cell(page, "%s%.*s", finding->likely == true ? "Likely: " : "", length_of_fact(finding),
              string_or(finding->text, ""));
    if (finding->severity == SEVERITY_NOTE)
        page_append(page, " That costs little time.");
}

/* Those that one change cures stand together, above it. Returns how many there are. */
static size_t add_findings(struct page *page, const struct profile *profile)
{
    size_t most = page->style.verbose || page->layout != LAYOUT_TERMINAL ? SIZE_MAX : MOST_FINDINGS;
    const struct program_finding *end = profile->findings.items;
    size_t count = 0;
    size_t width = 0;

    EACH_ITEM (finding, profile->findings) {
        if (is_listed(finding) && ++count <= most) {
            width =
                size_max(width, size_min(PLACE_WIDTH, strlen(phrase_place(&finding->place).text)));
            end = finding + 1;
        }
    }
    for (const struct program_finding *lead = profile->findings.items; lead != end; lead++) {
        const struct program_finding *first = profile->findings.items;

        while (first < lead && !(is_listed(first) && share_advice(first, lead)))
            first++;
        if (first < lead || !is_listed(lead))
            continue;
        page_labelled(page, width + 10, false);
        for (const struct program_finding *finding = lead; finding < end; finding++) {
            if (is_listed(finding) && share_advice(finding, lead))
                add_finding(page, finding, (int)width);
        }
        page_add(page, PART_ITEM, "%s", string_or(lead->advice, ""));
    }
    if (count > most)
        page_add(page, PART_PARAGRAPH, "--verbose shows %zu more.", count - most);
    return count;
}

/* Returns whether there was any. */
static bool add_lack_of_room(struct page *page, const struct profile *profile)
{
    const struct program_finding *last = NULL;

    EACH_ITEM (finding, profile->findings) {
        if (!is_of_room(finding))
            continue;
        if (last && !share_advice(last, finding))
            page_add(page, PART_ITEM, "%s", string_or(last->advice, ""));
        page_add(page, PART_FOOTNOTE, "%s%.*s", finding->likely == true ? "Likely: " : "",
                 length_of_fact(finding), string_or(finding->text, ""));
        if (finding->place.file || finding->place.module)
            page_append(page, " See %s.", phrase_place(&finding->place).text);
        if (finding->pass_slowdown > 1)
            page_append(page,
                        " A kernel that reads all the data once takes up to %s longer, or %.1f "
                        "times as long. Data that is seldom read costs less.",
                        SECONDS(finding->pass_seconds), finding->pass_slowdown);
        last = finding;
    }
    if (last)
        page_add(page, PART_ITEM, "%s", string_or(last->advice, ""));
    return last != NULL;
}

static void add_alternative(struct page *page, const struct program_finding *finding,
                            bool has_others)
{
    page_add(page, has_others ? PART_FOOTNOTE : PART_PARAGRAPH, "%s%s saves %s.",
             is_cause(finding, CAUSE_PAGEABLE) ? "Pinning" : "Using the data in place",
             has_others ? " alone" : "",
             finding->saving_seconds > 0 ? SECONDS(finding->saving_seconds) : "time");
    page_append(page, " %.*s The most is at %s.", length_of_fact(finding),
                string_or(finding->text, ""), phrase_place(&finding->place).text);
    page_add(page, PART_ITEM, "%s", string_or(finding->advice, ""));
}

static void add_savings(struct page *page, const struct profile *profile)
{
    double saving = profile->totals.saving_seconds;

    bool lacks_room = add_lack_of_room(page, profile);
    bool has_waste = false;

    EACH_ITEM (finding, profile->findings) {
        /* Needless copies that were not timed may cost any amount. */
        if (is_listed(finding) && isnan(finding->saving_seconds) &&
            !is_cause(finding, CAUSE_REPEATED_ALLOCATION))
            saving = NAN;
        if (is_cause(finding, CAUSE_RAN_ON_HOST))
            page_add(page, finding->severity == SEVERITY_NOTE ? PART_PARAGRAPH : PART_WARNING, "%s",
                     string_or(finding->text, ""));
        else
            has_waste |= !is_of_room(finding);
    }
    if (!saw_work(profile) || (lacks_room && !has_waste))
        return;
    if (!has_waste) {
        page_add(page, PART_FOOTNOTE, "%s",
                 profile->unseen.count > 0 || totals_leave_repeats_open(&profile->totals)
                     ? "No waste was found in what could be seen."
                     : "There is nothing to gain that apertest can see: no waste was found.");
        return;
    }
    if (saving >= 0 && saving < profile->program.seconds / 100)
        page_add(page, PART_HEADING, "There is little to gain: under 1%% of its time");
    else if (saving > 0)
        page_add(page, PART_HEADING, "You could save up to %s", SECONDS(saving));
    else
        page_add(page, PART_HEADING, "What it could avoid");

    bool has_others = add_findings(page, profile) > 0;
    EACH_ITEM (finding, profile->findings) {
        if (is_alternative(finding))
            add_alternative(page, finding, has_others);
    }
}

static void add_gaps(struct page *page, const struct profile *profile)
{
    bool lacks_lines = false;

    EACH_ITEM (site, profile->sites)
        lacks_lines |= site->place.module &&
                       (site->dialect <= DIALECT_CUDA || site->dialect >= DIALECT_OPENCL);
    if (lacks_lines)
        page_add(page, PART_FOOTNOTE,
                 "Build the program with -g, to get its lines in place of offsets.");
    if (profile->unseen.count > 0)
        page_add(page, PART_HEADING, "Not seen");
    EACH_ITEM (text, profile->unseen)
        page_add(page, PART_ITEM, "%s", string_or(*text, ""));
    if (!saw_work(profile) && profile->unseen.count == 0 && profile->devices.count == 0)
        page_add(page, PART_PARAGRAPH,
                 "If it starts a static or setuid program or a container, clears LD_PRELOAD or "
                 "uses RTLD_DEEPBIND, that part cannot be seen. Put 'apertest profile' just "
                 "before the program that does the work.");
}

static void add_sites(struct page *page, const struct profile *profile)
{
    static const struct column columns[] = {
        {"line", COLUMN_TEXT},    {"way", COLUMN_TEXT},    {"copies", COLUMN_NUMBER},
        {"bytes", COLUMN_NUMBER}, {"time", COLUMN_NUMBER}, {"while no kernel ran", COLUMN_NUMBER},
    };
    static const char *const ways[] = {"up", "down", "peer", "within", NULL};
    size_t most = page->style.verbose ? SIZE_MAX : MOST_SITES;
    bool has_own = false;

    page_add(page, PART_HEADING, "Copies by line");
    page_table(page, columns, COUNT_OF(columns));
    for (size_t index = 0; index < size_min(most, profile->sites.count); index++) {
        const struct site *site = &profile->sites.items[index];

        page_cell(page, "%s", phrase_place(&site->place).text);
        page_cell(page, "%s%s", name_in(ways, site->kind), site->runtime == true ? "*" : "");
        has_own |= site->runtime == true;
        page_cell(page, "%lld", (long long)site->count);
        page_cell(page, "%s", BYTES(site->bytes));
        page_cell(page, "%s", site->seconds > 0 ? SECONDS(site->seconds) : "-");
        page_cell(page, "%s", site->exposed_seconds > 0 ? SECONDS(site->exposed_seconds) : "-");
    }
    if (has_own)
        page_add(page, PART_PARAGRAPH, "* The runtime's own copies, such as a kernel's arguments.");
    if (profile->sites.count > most)
        page_add(page, PART_PARAGRAPH, "--verbose shows %zu more.", profile->sites.count - most);
}

static void add_timeline(struct page *page, struct hosted_profile hosted)
{
    static const char *const names[] = {"uploads", "downloads", "kernels"};
    const struct timeline *timeline = &hosted.profile->timeline;
    const struct real_list curves[] = {timeline->uploads, timeline->downloads, timeline->kernels};
    struct figure figure = {
        .kind = FIGURE_CURVES,
        .name = "timeline",
        .title = "When the device was copying, and when it ran kernels",
        .caption = "Each point is one step of the run. Where the curves add up to over 100%, they "
                   "overlap.",
        .subject = phrase_program(&hosted.profile->program),
        .place_title = "Seconds since the program started",
        .value_title = "Share of the time, %",
        .unit = "%",
        .ceiling = NAN,
        .source_count = 1,
        .points =
            calloc(curves[0].count + curves[1].count + curves[2].count + 1, sizeof(struct point)),
    };

    page->failed |= !figure.points;
    snprintf(figure.origin, sizeof figure.origin, "%s, %s", hosted.host->name, hosted.host->date);
    for (size_t curve = 0; figure.points && curve < COUNT_OF(curves); curve++) {
        for (size_t step = 0; step < curves[curve].count; step++) {
            double place = ((double)step + 0.5) * timeline->step_seconds;

            if (scale_holds(SCALE_LINEAR, place) && curves[curve].items[step] >= 0 &&
                curves[curve].items[step] <= 1)
                figure.points[figure.count++] =
                    (struct point){.style = (int)curve,
                                   .name = phrase_format("%s", names[curve]),
                                   .place = place,
                                   .value = 100 * curves[curve].items[step],
                                   .low = NAN,
                                   .high = NAN,
                                   .model = NAN};
        }
    }
    if (figure.count > 0)
        page_figure(page, &figure);
    free(figure.points);
}

void present_profile(struct page *page, struct hosted_profile hosted)
{
    const struct profile *profile = hosted.profile;
    const struct window_cost *window = &profile->window;

    if (page->layout != LAYOUT_TERMINAL) {
        snprintf(page->name, sizeof page->name, "Profile of %s",
                 phrase_program(&profile->program).text);
        page_add(page, PART_TITLE, "%s", page->name);
    }
    add_headline(page, profile);
    if (saw_work(profile) || profile->devices.count > 0) {
        add_figures(page, profile);
        add_savings(page, profile);
    }
    if (page->layout == LAYOUT_ILLUSTRATED && saw_work(profile) && profile->totals.modelled != true)
        add_timeline(page, hosted);
    if (profile->sites.count > 0 && (page->style.verbose || page->layout != LAYOUT_TERMINAL))
        add_sites(page, profile);
    if (page->style.verbose || page->layout != LAYOUT_TERMINAL)
        present_heaps(page, profile);
    add_gaps(page, profile);
    if (profile->totals.copies > 0 && window->predicted_seconds >= 0)
        page_add(page, PART_FOOTNOTE, "A %s window would add %s%s%s.", BYTES(window->bytes),
                 SECONDS(window->predicted_seconds), *window->assumption ? ", " : "",
                 window->assumption);
}
