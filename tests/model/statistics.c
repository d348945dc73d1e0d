/* Medians and paired ratios, on seeded samples whose truth is known. */
#include "tests/unit.h"

#include "src/model/statistics.h"

#include <math.h>

#define RUNS 2000
#define COST 0.03

#define assert_near(value, expected, within)                                                       \
    require(fabs((value) - (expected)) <= (within), "%s is %g", #value, (double)(value))

/* Standard deviations, as shares of the link's speed. */
struct machine {
    double noise;    /* from sample to sample */
    double wander;   /* each step of a slow walk */
    double trend;    /* a steady change with each sample */
    double drift;    /* between runs */
    double outliers; /* the chance that a sample is held up */
    double beat;     /* the height of a disturbance that comes about every other sample */
};

static const struct machine quiet = {.noise = 0.001, .drift = 0.002};
static const struct machine noisy = {
    .noise = 0.01, .wander = 0.01, .drift = 0.05, .outliers = 0.03};
static const struct machine warming = {.noise = 0.003, .trend = 0.004};
static const struct machine beating = {.noise = 0.03, .beat = 0.08};

static unsigned short seed[3] = {1, 2, 3};

static double normal(void)
{
    return sqrt(-2 * log(1 - erand48(seed))) * cos(2 * M_PI * erand48(seed));
}

/* Staging adds a fixed time, which is `cost` of the whole when the link has its usual speed. */
static void run(const struct machine *machine, double cost, size_t rounds,
                double rates[2][MOST_SAMPLES])
{
    double level = machine->drift * normal();
    double walk = 0;
    double phase = 2 * M_PI * erand48(seed);

    for (size_t turn = 0; turn < 2 * rounds; turn++) {
        size_t round = turn / 2;
        size_t staged = (turn + round) % 2;

        level += machine->trend;
        walk = 0.95 * walk + machine->wander * normal();

        double beat = machine->beat * sin(phase + 0.97 * M_PI * (double)turn);
        double time = exp(level + walk + beat + machine->noise * normal());
        if (erand48(seed) < machine->outliers)
            time *= 1 + erand48(seed);
        rates[staged][round] = 1 / (time + (double)staged * cost / (1 - cost));
    }
}

struct score {
    double covered;
    double resolved;
    double resolved_unpaired;
    double reach;
};

static struct score score(const struct machine *machine, double cost, size_t rounds)
{
    static double rates[2][MOST_SAMPLES];
    struct score total = {0};

    for (size_t index = 0; index < RUNS; index++) {
        run(machine, cost, rounds, rates);

        struct ratio ratio = pair_samples(rates[1], rates[0], rounds).ratio;
        total.covered += (ratio.low <= 1 - cost && 1 - cost <= ratio.high) / (double)RUNS;
        total.resolved += (ratio.high < 1) / (double)RUNS;
        total.resolved_unpaired +=
            (summarise(rates[1], rounds).high < summarise(rates[0], rounds).low) / (double)RUNS;
        total.reach += (ratio.high - ratio.low) / 2 / RUNS;
    }
    return total;
}

TEST(intervals_follow_the_binomial_tables)
{
    static const struct {
        size_t count;
        double low;
        double confidence;
    } cases[] = {{1, 1, 0},     {2, 1, 0.5},    {5, 1, 0.9375},   {6, 1, 0.969},
                 {9, 2, 0.961}, {15, 4, 0.965}, {100, 40, 0.965}, {1000, 469, 0.954}};
    static double values[MOST_SAMPLES];

    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        size_t count = cases[index].count;

        for (size_t at = 0; at < count; at++)
            values[at] = (double)(count - at);

        struct summary summary = summarise(values, count);
        assert_near(summary.median, (double)(count + 1) / 2, 0);
        assert_near(summary.low, cases[index].low, 0);
        assert_near(summary.high, (double)count + 1 - cases[index].low, 0);
        assert_near(summary.confidence, cases[index].confidence, 1e-3);
        assert_near(values[0], (double)count, 0);
    }
}

TEST(a_ratios_interval_holds_the_truth_of_other_runs)
{
    static const struct machine *const machines[] = {&quiet, &noisy, &warming, &beating};
    static const size_t rounds[] = {2, 4, 6, 14, 40, 200};

    for (size_t machine = 0; machine < COUNT_OF(machines); machine++) {
        for (size_t index = 0; index < COUNT_OF(rounds); index++) {
            /* A long trend really changes the cost. */
            if (machines[machine] == &warming && rounds[index] > 14)
                continue;
            for (int costly = 0; costly < 2; costly++) {
                double covered = score(machines[machine], costly * COST, rounds[index]).covered;

                require(covered >= 0.93, "machine %zu, %zu rounds: %g", machine, rounds[index],
                        covered);
            }
        }
    }
}

TEST(pairs_resolve_a_cost_that_two_intervals_do_not)
{
    struct score found = score(&noisy, COST, 40);

    assert_true(found.resolved > 0.99);
    assert_true(found.resolved_unpaired < 0.9);
    assert_true(found.reach < 0.009);
    assert_true(score(&quiet, COST, 6).reach < 0.004);
}

TEST(a_beat_in_the_noise_does_not_hide_a_cost)
{
    assert_true(score(&beating, COST, 70).resolved > 0.9);
}

TEST(no_cost_is_seldom_found_where_there_is_none)
{
    assert_true(score(&noisy, 0, 14).resolved < 0.035);
    assert_true(score(&warming, 0, 14).resolved < 0.035);
}

/* The logarithms are 0, 0.01, 0.02, 0.04 and an outlier, and t for two degrees is 4.303. */
TEST(an_outlier_is_trimmed)
{
    const double samples[] = {exp(0.04), exp(3), 1, exp(0.02), exp(0.01)};
    const double references[] = {1, 1, 1, 1, 1};
    struct paired_ratio paired = pair_samples(samples, references, 5);

    assert_near(log(paired.ratio.value), 0.07 / 3, 1e-12);
    assert_near(paired.noise,
                4.303 * sqrt((2 * 0.014 * 0.014 + 0.004 * 0.004 + 2 * 0.016 * 0.016) / 6), 1e-12);
}

TEST(one_round_gives_no_interval)
{
    struct ratio ratio = pair_samples((double[]){1}, (double[]){2}, 1).ratio;

    assert_near(ratio.value, 0.5, 1e-12);
    assert_true(isnan(ratio.low) && isnan(ratio.high));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intervals_follow_the_binomial_tables),
        cmocka_unit_test(a_ratios_interval_holds_the_truth_of_other_runs),
        cmocka_unit_test(pairs_resolve_a_cost_that_two_intervals_do_not),
        cmocka_unit_test(a_beat_in_the_noise_does_not_hide_a_cost),
        cmocka_unit_test(no_cost_is_seldom_found_where_there_is_none),
        cmocka_unit_test(an_outlier_is_trimmed),
        cmocka_unit_test(one_round_gives_no_interval),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
