/* Random numbers and the two functions that Poisson sampling needs. The recorder does not link
 * libm, which the host may not have loaded. */
#pragma once

#include <stdint.h>

#define GOLDEN_RATIO_64 UINT64_C(0x9e3779b97f4a7c15) /* the multiplier of Fibonacci hashing */

/* SplitMix64: any value is a good state. */
static inline uint64_t random_next(uint64_t *state) {
    uint64_t bits = *state += GOLDEN_RATIO_64;
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

/* Uniform, and never exactly 0 or 1. */
static inline double random_uniform(uint64_t *state) {
    return ((double)(random_next(state) >> 12) + 0.5) * 0x1p-52;
}

/* The exponential distribution of mean 1: 1 - e^-x for x >= 0, and its inverse for 0 <= p < 1.
 * Both are accurate to 1e-12, also near 0. */
double exponential_cdf(double x);
double exponential_quantile(double p);

/* The chance that an object of `size` bytes is sampled. An interval of 0 samples everything. */
static inline double sampling_probability(double size, double interval) {
    return interval > 0 ? exponential_cdf(size / interval) : 1;
}

static inline double min(double a, double b) {
    return a < b ? a : b;
}

static inline double max(double a, double b) {
    return a > b ? a : b;
}

/* For an estimate, which is not negative. */
static inline uint64_t rounded(double value) {
    return (uint64_t)min(value + 0.5, 0x1p62);
}
