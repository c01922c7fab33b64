/* A made-up run whose objects are sampled as the recorder would, and summed as the analysis would.
 * Times are fractions of the run, and amounts are in units of the run's largest sampling interval,
 * so roughly in samples. */
#pragma once

#include "analysis/verdict.h"

typedef enum interval_course { FLAT, RISING, THINNED_TWICE, FALLING, COURSES } interval_course;

typedef struct simulated_run {
    uint64_t random;
    double duration_s;
    double interval;
    interval_course course;
    double course_factor;
    double frees_all_at; /* 2 if it is killed */
    timeline line;
} simulated_run;

#define NEVER 1e9

simulated_run simulate_run(uint64_t seed, interval_course course);

double uniform(simulated_run *run, double low, double high);
double exponential(simulated_run *run, double mean);

/* When an object that is born at `born` dies. */
typedef double lifespan(simulated_run *run, double born, double parameter);

lifespan for_ever, after_fixed_time, after_random_time, at_next_period, at_fixed_moment;

typedef struct flow {
    double from, to;
    double amount; /* allocated evenly over that time */
    lifespan *dies;
    double parameter;
    double object_size; /* 0 means 1000 bytes */
} flow;

void add_flow(simulated_run *run, trend *target, flow objects);
void add_object(simulated_run *run, trend *target, double amount, double born, double dies);
