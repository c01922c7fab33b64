/* All that a verdict needs to know about a set of stacks. Trends add up. All zero is an empty one.
 */
#pragma once

#include "analysis/timeline.h"

/* Leaving out the young samples strips short-lived objects and sawteeth, and shows the floor. */
enum { AGES = 6 };
extern const double age_fractions[AGES];

/* Sums of weights, over the samples that are at least a certain age. */
typedef struct aged_trend {
    double held[MAX_PICKS];
    double carried[MAX_PICKS]; /* the part that was as old at the pick before */
    double squares_at_40, squares_at_end;

    /* Of the samples at the end that reached this age after 40%. */
    double fresh, fresh_squares;
    double fresh_early_weights; /* each weight times the one it would have had before 40% */
} aged_trend;

typedef struct trend {
    aged_trend at_age[AGES];
    double largest[MAX_PICKS]; /* the size of the largest sample */
    double largest_born_s;     /* of the one at the end */
    double variance_at_end;
    bool is_mapped; /* so a sample can grow, as its pages are touched */
} trend;

void trend_add_sample(trend *total, const timeline *line, int pick, const tenure_sample *sample,
                      bool by_own_policy);
void trend_add(trend *total, const trend *part, const timeline *line);

double trend_peak(const trend *total, const timeline *line);
