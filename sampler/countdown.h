/* One thread's share of the Poisson process that picks the samples.
 *
 * Sample points lie along the bytes that a thread allocates, with exponentially distributed gaps of
 * mean T, the interval. An object is sampled if a point falls inside it, so with the probability
 * p = 1 - exp(-size / T), and it then stands for size / p bytes. The T in p is the one with which
 * the gap was drawn. Gaps are memoryless, so one may be redrawn at any object's end. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A countdown also ends short of the sample point, so that the thread sees the clock and the latest
 * interval: rarely while the process allocates fast, and soon once it has slowed down. */
enum { BUSY_COUNTDOWN = 128 * 1024, SLOW_COUNTDOWN = 2048 };

/* All zero until the thread's first allocation. */
typedef struct byte_gap {
    uint64_t random;
    uint64_t length; /* from the start of the countdown to the sample point; 0: used up */
    float interval;  /* in force at the draw */
    uint32_t first_countdown;
} byte_gap;

typedef struct sample_odds {
    float probability; /* 0 if the object is not sampled */
    float ticket;      /* uniform below the probability: the sample stays while this holds */
} sample_odds;

/* Call after each decision. Draws the next gap if this one is used up, and returns what the
 * thread's countdown is to start from. */
uint64_t gap_draw(byte_gap *gap, double interval, uint32_t longest_countdown);

/* Decides on an object for which the countdown, now at `countdown`, was too short. */
sample_odds gap_decide(byte_gap *gap, uint64_t countdown, size_t size, double interval);

/* What is left of a sample's odds at a larger interval. */
sample_odds odds_thinned(sample_odds odds, size_t size, double interval);

/* Draws the ticket of an object that was picked with `probability`, and thins it to `interval`. */
sample_odds odds_within_interval(uint64_t *random, double probability, size_t size,
                                 double interval);
