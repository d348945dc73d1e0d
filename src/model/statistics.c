#include "src/model/statistics.h"

#include "offload/base/common.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define CONFIDENCE 0.95
/* One value in five at each end is left out of a mean, so that outliers cannot move it. */
#define TRIM_ONE_IN 5
/* Between runs a rate can move by so many times its spread within one, and by 10% in any case. */
#define DRIFT_IN_SPREADS 3
#define LEAST_DRIFT 0.1
/* Where buffers happen to lie moves any ratio by about this much. */
#define LEAST_MARGIN 0.001
/* Fewer values show too little of how each bears on the next. */
#define LEAST_FOR_NEIGHBOURS 16
#define QUARTILES_PER_DEVIATION 1.349

static void sort_copy(double *sorted, const double *values, size_t count)
{
    memcpy(sorted, values, count * sizeof *values);
    qsort(sorted, count, sizeof *sorted, order_reals);
}

struct summary summarise(const double *values, size_t count)
{
    /* The count of values below the true median is binomial; `tail` is its chance up to `rank`. */
    double chance = pow(0.5, (double)count);
    double tail = chance;
    size_t rank = 0;
    double sorted[MOST_SAMPLES];

    for (;; rank++) {
        chance *= (double)(count - rank) / (double)(rank + 1);
        if (1 - 2 * (tail + chance) < CONFIDENCE)
            break;
        tail += chance;
    }
    sort_copy(sorted, values, count);
    return (struct summary){
        .median = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2,
        .low = sorted[rank],
        .high = sorted[count - 1 - rank],
        .confidence = 1 - 2 * tail,
    };
}

/* Student's t for a two-sided 95% interval. The formula is within 0.5% of it. */
static double student_t(size_t freedom)
{
    static const double few[] = {NAN, 12.706, 4.303, 3.182, 2.776};
    double inverse = 1 / (double)freedom;

    return freedom < COUNT_OF(few) ? few[freedom] : 1.96 + inverse * (2.373 + 3.4 * inverse);
}

/*
 * The trimmed mean of values in their order of time, and the half-width of its interval, after
 * Tukey and Yuen. Noise that lasts adds up from one value to the next, and noise with a short beat
 * cancels, so neighbours count too, after Newey and West.
 */
static double trimmed_mean(const double *values, size_t count, double *margin)
{
    size_t trimmed = count / TRIM_ONE_IN;
    size_t kept = count - 2 * trimmed;
    double sorted[MOST_SAMPLES];
    double sum = 0;
    double squares = 0;
    double previous = 0;

    sort_copy(sorted, values, count);
    for (size_t index = trimmed; index < count - trimmed; index++)
        sum += sorted[index];

    double lowest = sorted[trimmed];
    double highest = sorted[count - 1 - trimmed];
    double clamped_mean = (sum + (double)trimmed * (lowest + highest)) / (double)count;
    for (size_t index = 0; index < count; index++) {
        double deviation = fmin(highest, fmax(lowest, values[index])) - clamped_mean;

        squares += deviation * (deviation + previous);
        previous = count < LEAST_FOR_NEIGHBOURS ? 0 : deviation;
    }
    *margin = student_t(kept - 1) * sqrt(squares / (double)(kept * (kept - 1)));
    return sum / (double)kept;
}

/* The relative standard deviation, judged by the quartiles. */
static double spread_of(const double *values, size_t count)
{
    double sorted[MOST_SAMPLES];

    sort_copy(sorted, values, count);
    return log(sorted[count - 1 - count / 4] / sorted[count / 4]) / QUARTILES_PER_DEVIATION;
}

/* A cost is a share of the time, so it grows and shrinks with the speed of all the rest. */
struct ratio ratio_widen(struct ratio ratio, double drift)
{
    double cost = 1 - exp(-fabs(log(ratio.value)));
    double factor = exp(hypot(log(ratio.high / ratio.value), cost * drift));

    return (struct ratio){ratio.value, ratio.value / factor, ratio.value * factor};
}

struct paired_ratio pair_samples(const double *samples, const double *references, size_t count)
{
    double logs[MOST_SAMPLES] = {0};
    double noise = 0;

    for (size_t round = 0; round < count; round++)
        logs[round] = log(samples[round] / references[round]);

    double middle = trimmed_mean(logs, count, &noise);
    double drift = fmax(LEAST_DRIFT, DRIFT_IN_SPREADS * fmax(spread_of(samples, count),
                                                             spread_of(references, count)));
    double margin = hypot(noise, LEAST_MARGIN);
    struct ratio ratio = {exp(middle), exp(middle - margin), exp(middle + margin)};

    return (struct paired_ratio){ratio_widen(ratio, drift), noise};
}
