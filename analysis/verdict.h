/* Growing, steady or unknown. docs/statistics.md explains each test and gives the error rates. */
#pragma once

#include "analysis/trend.h"

typedef enum verdict_kind {
    VERDICT_GROWING,
    VERDICT_STEADY,
    VERDICT_UNKNOWN,
    VERDICT_KINDS
} verdict_kind;

extern const char *const verdict_names[VERDICT_KINDS];

typedef struct verdict {
    verdict_kind kind;
    double rate;        /* bytes a second; for what is not growing, the plain change since 40% */
    double rate_margin; /* half of a 95% interval */
} verdict;

/* Its rate if it is growing, and else 0. */
static inline double growth_of(verdict judged) {
    return judged.kind == VERDICT_GROWING ? judged.rate : 0;
}

typedef struct judge {
    const timeline *line;
    double least_score;
} judge;

/* The more trends could pass by chance, the higher the bar. */
bool trend_is_candidate(const trend *subject, const timeline *line);
judge judge_for(const timeline *line, size_t candidates);

verdict judge_trend(const judge *court, const trend *subject);

/* For a figure that is measured at each pick, and has no samples to count. It grows if it rises by
 * at least `least_rise`, in the shape of a leak. */
verdict judge_series(const timeline *line, const double values[MAX_PICKS], double least_rise);

/* The standard deviation of a rise between two estimates of that size, at most. */
double noise_of_rise(const timeline *line, double bytes);

/* The bytes that an even leak, at a site of its own, must reach to be found. */
double smallest_visible_leak(const judge *court);
