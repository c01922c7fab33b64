/* Live bytes and objects, estimated from samples. Estimates add up. All zero is an empty one. */
#pragma once

#include <tenure_reader.h>

typedef struct estimate {
    double seen;     /* the samples' own bytes, which are certain */
    double inferred; /* the bytes that they stand for besides */
    double variance;
    double objects;
} estimate;

typedef struct byte_range {
    double low, high;
} byte_range;

typedef struct sized_estimate {
    double bytes, objects;
    byte_range range;
} sized_estimate;

/* The bytes that it stands for. */
static inline double weight_of(const tenure_sample *sample) {
    return (double)sample->size / sample->probability;
}

void estimate_add_sample(estimate *total, double size, double probability);
void estimate_add(estimate *total, const estimate *part);

static inline double estimate_bytes(const estimate *total) {
    return total->seen + total->inferred;
}

/* A 95% interval. It allows for objects that sampling at `interval` could have missed altogether,
 * and is skewed as a sum of few samples is. */
byte_range estimate_range(const estimate *total, double interval);

/* With that range. */
sized_estimate size_of_estimate(const estimate *total, double interval);
