/* Events with known times, through the tally and the judge. */
#include "offload/base/clock.h"
#include "src/judge/profile/profile.h"
#include "src/profile/tally.h"
#include "tests/unit.h"

#include <math.h>
#include <string.h>

#define LARGE (64 * MIB)

static struct event_tally *tally;
static struct profile profile;
static uint64_t origin;

static void start(void)
{
    fields_free(profile_fields, &profile);
    fields_clear(profile_fields, &profile);
    assert_ok(tally_create(&profile, &tally));
    origin = (uint64_t)(clock_seconds() * 1e9) + 1000;
}

/* The times are in milliseconds. */
static void add(size_t process, struct event event, double from, double to)
{
    event.count = 1;
    event.start = origin + (uint64_t)(from * 1e6);
    event.end = origin + (uint64_t)(to * 1e6);
    assert_ok(tally_add(tally, process, &event, "\0"));
}

static void finish(void)
{
    struct profile_device *device = profile_device_at(&profile, "", "a card");

    device->memory_bytes = GIB;
    device->device_gbps = 2000 / 0.85;
    device->ceiling_gbps = 64 / 0.85;
    profile.program.seconds = 2;
    tally_end_process(tally, 0);
    tally_end_process(tally, 1);
    assert_ok(tally_finish(tally));
    tally_free(tally);
    assert_ok(profile_judge(&profile, 256 * MIB));
}

static void assert_milliseconds(double seconds, double expected)
{
    if (!(fabs(1000 * seconds - expected) < 0.01 * expected + 1e-3))
        fail_msg("%g ms, not %g", 1000 * seconds, expected);
}

static const struct program_finding *finding_of(const char *cause)
{
    EACH_ITEM (finding, profile.findings) {
        if (strcmp(finding->cause, cause) == 0)
            return finding;
    }
    return NULL;
}

static const struct event kernel = {.kind = EVENT_KERNEL};
static const struct event again = {EVENT_UPLOAD,        .match = MATCH_SENT_AGAIN,
                                   .proof = PROOF_SAME, .flags = FLAG_PINNED,
                                   .site = 1,           .bytes = LARGE};

TEST(a_copy_saves_only_what_no_kernel_hides)
{
    start();
    for (int step = 0; step < 10; step++) {
        add(0, again, 100 * step + 10, 100 * step + 60);
        add(0, kernel, 100 * step, 100 * step + 50);
    }
    finish();
    assert_milliseconds(profile.totals.copy_seconds, 500);
    assert_milliseconds(profile.totals.kernel_seconds, 500);
    assert_milliseconds(finding_of("repeated-upload")->saving_seconds, 100);
    assert_int_equal(profile.totals.bound, BOUND_BY_KERNELS);

    start();
    add(0, kernel, 0, 100);
    add(0, again, 10, 20);
    finish();
    assert_milliseconds(profile.totals.saving_seconds, 0);
    assert_int_equal(finding_of("repeated-upload")->severity, SEVERITY_NOTE);
}

TEST(savings_that_overlap_are_not_added)
{
    struct event fetched = {EVENT_DOWNLOAD, .match = MATCH_FETCHED_BACK, .proof = PROOF_SAME,
                            .site = 2, .bytes = LARGE};
    struct event pageable = again;

    start();
    add(0, again, 0, 100);
    add(0, fetched, 0, 100);
    add(1, again, 0, 100);
    finish();
    assert_milliseconds(profile.totals.saving_seconds, 100);

    start();
    pageable.flags = FLAG_PAGEABLE;
    for (int step = 0; step < 100; step++)
        add(0, pageable, 10 * step, 10 * step + 10);
    finish();
    assert_milliseconds(finding_of("pageable")->saving_seconds, 1000 - 100 * (double)LARGE / 64e6);
    assert_milliseconds(profile.totals.saving_seconds, 1000);
    /* Each copy is made again within the device, at half its rate of reads and writes. */
    assert_milliseconds(profile.window.predicted_seconds, 100 * ((double)LARGE / 1000e6 + 0.007));
}

/* libgomp sends small arrays in one block with its arguments, so they have no time of their own. */
TEST(a_saving_has_a_time_if_most_of_its_bytes_have)
{
    for (int is_timed = 0; is_timed <= 1; is_timed++) {
        struct event timed = again;
        struct event untimed = again;

        (is_timed ? &untimed : &timed)->bytes = 8000;
        untimed.count = 1;
        start();
        for (int step = 0; step < 10; step++) {
            add(0, timed, 10 * step, 10 * step + 10);
            assert_ok(tally_add(tally, 0, &untimed, ""));
        }
        finish();
        if (is_timed)
            assert_milliseconds(finding_of("repeated-upload")->saving_seconds, 100);
        else
            assert_true(isnan(finding_of("repeated-upload")->saving_seconds));
    }
}

TEST(a_runtimes_copy_that_waits_for_a_needless_one_is_saved_too)
{
    start();
    for (int step = 0; step < 10; step++) {
        add(0, again, 10 * step, 10 * step + 1);
        add(0, (struct event){EVENT_UPLOAD, .flags = FLAG_RUNTIME, .site = 1, .bytes = 40},
            10 * step + 1, 10 * step + 2);
    }
    finish();
    assert_milliseconds(finding_of("repeated-upload")->saving_seconds, 10 + 10 * (1 - 0.025));
}

TEST(pinning_pays_from_the_third_copy_of_a_buffer)
{
    for (int copies = 2; copies <= 3; copies++) {
        start();
        for (int step = 0; step < copies; step++)
            add(0,
                (struct event){step ? EVENT_DOWNLOAD : EVENT_UPLOAD, .site = 1, .bytes = LARGE,
                               .flags = FLAG_PAGEABLE | (step ? 0 : FLAG_FIRST_USE)},
                10 * step, 10 * step + 10);
        finish();
        assert_int_equal(finding_of("pageable") != NULL, copies == 3);
    }
}

TEST(a_round_trip_saves_both_ways)
{
    struct event back = {EVENT_UPLOAD, .match = MATCH_SENT_BACK, .proof = PROOF_SAME,
                         .site = 1,    .earlier_site = 2,        .bytes = LARGE};

    start();
    add(0, (struct event){EVENT_DOWNLOAD, .match = MATCH_NEW, .site = 2, .bytes = LARGE}, 0, 30);
    add(0, back, 30, 40);
    finish();
    assert_milliseconds(finding_of("round-trip")->saving_seconds, 40);
}

TEST(samples_alone_prove_nothing)
{
    struct event alike = again;

    for (alike.proof = PROOF_NONE; alike.proof <= PROOF_DIFFERENT;
         alike.proof = (uint8_t)(alike.proof + PROOF_DIFFERENT)) {
        start();
        add(0, alike, 0, 100);
        finish();
        assert_int_equal(profile.findings.count, 0);
        assert_int_equal(profile.totals.unproven_bytes, alike.proof == PROOF_NONE ? LARGE : 0);
    }
}

TEST(proofs_that_disagree_leave_a_doubt)
{
    struct event alike = again;

    start();
    for (int step = 0; step < 30; step++) {
        alike.proof = step < 2 ? PROOF_SAME : step < 3 ? PROOF_DIFFERENT : PROOF_NONE;
        add(0, alike, step * 10, step * 10 + 10);
    }
    finish();
    assert_true(finding_of("repeated-upload")->likely && profile.totals.unproven_bytes > 0);
    assert_non_null(strstr(finding_of("repeated-upload")->text, "About 20 copies"));
}

TEST(a_kernel_is_bound_by_host_memory_only_if_it_takes_as_long_as_the_link)
{
    /* A pass over the link takes 1.05 ms. */
    static const double lengths[] = {0.1, 2};

    for (size_t index = 0; index < COUNT_OF(lengths); index++) {
        start();
        for (int step = 0; step < 100; step++)
            add(0, (struct event){EVENT_HOST_KERNEL, .site = 1, .bytes = LARGE}, 2 * step,
                2 * step + lengths[index]);
        finish();
        assert_int_equal(profile.findings.count, index);
    }
    assert_milliseconds(finding_of("host-resident")->saving_seconds,
                        99 * (double)LARGE / 64e6 - 100 * (double)LARGE / 2000e6);
    assert_non_null(strstr(finding_of("host-resident")->text, "They would fit"));
}

TEST(data_that_does_not_fit_must_be_sent_again)
{
    struct event first = again;

    first.match = MATCH_NEW;
    start();
    for (int step = 0; step < 60; step++)
        add(0, step < 20 ? first : again, step * 10, step * 10 + 10);
    finish();
    assert_int_equal(profile.findings.count, 0);
}

TEST(a_small_copy_between_kernels_is_no_waste_unless_it_dominates)
{
    for (int kernel_ms = 1; kernel_ms <= 9; kernel_ms += 8) {
        start();
        for (int step = 0; step < 100; step++) {
            add(0, kernel, step * (kernel_ms + 1), step * (kernel_ms + 1) + kernel_ms);
            add(0, (struct event){EVENT_DOWNLOAD, .site = 1, .bytes = 8},
                step * (kernel_ms + 1) + kernel_ms, (step + 1) * (kernel_ms + 1));
        }
        finish();
        assert_int_equal(finding_of("small-copies") != NULL, kernel_ms == 1);
    }
}

TEST(allocating_is_part_of_transfers_unless_it_dwarfs_them)
{
    for (int copy_ms = 100; copy_ms <= 400; copy_ms += 300) {
        start();
        add(0, (struct event){EVENT_ALLOCATE, .site = 1, .bytes = LARGE, .address = 8}, 0, 500);
        add(0, again, 500, 500 + copy_ms);
        finish();
        assert_int_equal(profile.totals.bound, copy_ms == 100 ? BOUND_BY_HOST : BOUND_BY_TRANSFERS);
    }
}

TEST(an_allocation_counts_when_it_follows_a_free)
{
    start();
    for (int step = 0; step < 5; step++) {
        add(0, (struct event){EVENT_ALLOCATE, .site = 1, .bytes = LARGE, .address = 8}, step * 10,
            step * 10 + 2);
        add(0, (struct event){EVENT_FREE, .address = 8}, step * 10 + 5, step * 10 + 8);
    }
    finish();
    assert_milliseconds(finding_of("repeated-allocation")->saving_seconds, 20);
    assert_int_equal(profile.totals.peak_device_bytes, LARGE);

    start();
    for (int step = 0; step < 5; step++) {
        add(0, (struct event){EVENT_ALLOCATE, .site = 1, .bytes = LARGE, .address = 8}, step * 10,
            step * 10 + 2);
        add(0, (struct event){EVENT_FREE, .address = 8}, step * 10 + 5, step * 10 + 8);
        tally_end_process(tally, 0);
    }
    finish();
    assert_null(finding_of("repeated-allocation"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_copy_saves_only_what_no_kernel_hides),
        cmocka_unit_test(savings_that_overlap_are_not_added),
        cmocka_unit_test(a_saving_has_a_time_if_most_of_its_bytes_have),
        cmocka_unit_test(a_runtimes_copy_that_waits_for_a_needless_one_is_saved_too),
        cmocka_unit_test(pinning_pays_from_the_third_copy_of_a_buffer),
        cmocka_unit_test(a_round_trip_saves_both_ways),
        cmocka_unit_test(samples_alone_prove_nothing),
        cmocka_unit_test(proofs_that_disagree_leave_a_doubt),
        cmocka_unit_test(a_kernel_is_bound_by_host_memory_only_if_it_takes_as_long_as_the_link),
        cmocka_unit_test(data_that_does_not_fit_must_be_sent_again),
        cmocka_unit_test(a_small_copy_between_kernels_is_no_waste_unless_it_dominates),
        cmocka_unit_test(allocating_is_part_of_transfers_unless_it_dwarfs_them),
        cmocka_unit_test(an_allocation_counts_when_it_follows_a_free),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
