/* Growing, steady or unknown. docs/statistics.md explains each question and gives the error rates.
 */
#pragma once

#include "analysis/trend.h"

/* A smaller rise is not worth a word, however sure it is. */
#define MIN_GROWTH_BYTES (32 * 1024.0)

typedef enum verdict_kind {
    VERDICT_GROWING,
    VERDICT_STEADY,
    VERDICT_UNKNOWN,
    VERDICT_KINDS
} verdict_kind;

extern const char *const verdict_names[VERDICT_KINDS];

typedef struct verdict {
    verdict_kind kind;
    double rate;        /* bytes a second; unless it grows, the net change since the middle */
    double rate_margin; /* half of a 95% interval */
    double paused_s;    /* for how long a growing one has not risen, if that is a pause */

    /* Of an unknown one that rose by more than a stray sample or two; else 0. */
    double rise;
    double record_longer_s; /* after which a leak at that pace would be found */
} verdict;

/* Its rate if it is growing, and else 0. */
static inline double growth_of(verdict judged) {
    return judged.kind == VERDICT_GROWING ? judged.rate : 0;
}

typedef struct judge {
    const timeline *line;
    double significance_threshold;
} judge;

/* The more trends could pass by chance, the higher the threshold. */
bool trend_is_candidate(const trend *subject, const timeline *line);
judge judge_for(const timeline *line, size_t candidates);

verdict judge_trend(const judge *rules, const trend *subject);

/* For a figure that is measured at each pick, and has no samples to count. It grows if it rises by
 * at least `min_rise`, in the shape of a leak. */
verdict judge_series(const timeline *line, const double values[MAX_PICKS], double min_rise);

/* The standard deviation of a rise between two estimates of that size, at most. */
double noise_of_rise(const timeline *line, double bytes);

/* The bytes that an even leak must reach to be found, at a site with that excess. */
double smallest_visible_leak(const judge *rules, double excess);

/* How much longer a run that is too short for verdicts must go on. */
double time_until_verdicts_s(const timeline *line);
