/* What came and went between a baseline and the end, and whether chance explains the difference.
 * Samples that are there at both ends cancel, so a big stock adds no noise. */
#pragma once

#include "analysis/trend.h"

typedef struct change {
    double rise;
    sample_sums came, went;
    sample_sums came_if_earlier;
} change;

typedef enum noise_model {
    RANDOM_OBJECTS, /* the program makes and frees them at random, and they are sampled */
    SAMPLING_ALONE  /* so an object that is sampled with certainty adds no noise */
} noise_model;

change change_since(const curve *subject, baseline since);

/* The likelihood ratio statistic against "as many bytes went as came"; 0 unless it rose. */
double change_score(const change *seen, noise_model noise);

/* The standard deviation of its rise. */
double change_deviation(const change *seen, noise_model noise);

/* How many samples came or went, counted as if they were of equal weight. */
double change_sample_count(const change *seen);
