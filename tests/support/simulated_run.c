#include "tests/support/simulated_run.h"

#include <math.h>

#include "base/chance.h"

enum { MAX_CHUNKS = 400 };

double uniform(simulated_run *run, double low, double high) {
    return low + (high - low) * random_uniform(&run->random);
}

double exponential(simulated_run *run, double mean) {
    return -mean * log(random_uniform(&run->random));
}

static double interval_at(const simulated_run *run, double time) {
    switch (run->course) {
    case RISING:
        return run->interval * pow(run->course_factor, fmin(0, 4 * time - 1));
    case THINNED_TWICE:
        return run->interval / (time < 0.3 ? 2.25 : time < 0.65 ? 1.5 : 1);
    case FALLING:
        return run->interval * pow(run->course_factor, -time);
    default:
        return run->interval;
    }
}

simulated_run simulate_run(uint64_t seed, interval_course course) {
    static const double durations_s[] = {3, 9, 30 * 86400};
    simulated_run run = {.random = random_next(&seed), .course = course};
    run.duration_s = durations_s[random_next(&run.random) % 3];
    run.interval = pow(2, uniform(&run, 16, 21));
    run.course_factor = pow(2, uniform(&run, 1, 4));
    bool exits = random_next(&run.random) % 2;
    run.frees_all_at = exits ? uniform(&run, 0.94, 0.995) : 2;

    /* A month's chunks have been thinned to a few hundred. */
    double shortest = fmax(0.1 / run.duration_s, 0.004);
    double longest = fmax(10 / run.duration_s, 0.004);
    chunk_point chunks[MAX_CHUNKS];
    size_t count = 0;
    double integral = 0;
    for (double time = 0; time < 1;) {
        double step = uniform(&run, 0.7, 1.3) * fmin(longest, fmax(shortest, time / 20));
        if (time + step > 1 && !exits) {
            break;
        }
        step = fmin(step, 1.000001 - time);
        integral += interval_at(&run, time + step / 2) * step * run.duration_s;
        time += step;
        chunks[count++] = (chunk_point){time * run.duration_s, time < run.frees_all_at, integral,
                                        .allocated_bytes = NAN};
    }
    tenure_thinning thinnings[] = {{0.3 * run.duration_s, run.interval / 1.5},
                                   {0.65 * run.duration_s, run.interval}};
    run.line = timeline_of(&(run_history){chunks, count, thinnings, course == THINNED_TWICE ? 2 : 0,
                                          exits ? RUN_SHUT_DOWN : RUN_WAS_CUT});
    return run;
}

double for_ever(simulated_run *run, double born, double parameter) {
    return NEVER;
}

double after_fixed_time(simulated_run *run, double born, double parameter) {
    return born + parameter;
}

double after_random_time(simulated_run *run, double born, double parameter) {
    return born + exponential(run, parameter);
}

double at_next_period(simulated_run *run, double born, double parameter) {
    return (floor(born / parameter) + 1) * parameter;
}

double at_fixed_moment(simulated_run *run, double born, double parameter) {
    return parameter;
}

static float probability_at(const simulated_run *run, const tenure_sample *sample, double time) {
    return (float)sampling_probability((double)sample->size, interval_at(run, time));
}

/* The object is sampled if its ticket is below its probability at the time. */
static void offer(simulated_run *run, trend *target, tenure_sample sample, double born,
                  double dies) {
    sample.born_s = born * run->duration_s;
    sample.probability = probability_at(run, &sample, born);
    double gone = fmin(dies, run->frees_all_at);
    for (int pick = 0; pick < run->line.count; pick++) {
        double time = run->line.time_s[pick] / run->duration_s;
        if (time >= gone) {
            break;
        }
        if (time < born) {
            continue;
        }
        if (run->course == THINNED_TWICE) {
            sample.probability = probability_at(run, &sample, time);
        }
        if (sample.ticket < sample.probability) {
            trend_add_sample(target, &run->line, pick, &sample, false);
        }
    }
}

void add_flow(simulated_run *run, trend *target, flow objects) {
    double size = objects.object_size ? objects.object_size : 1000;
    double smallest_interval = fmin(interval_at(run, objects.from), interval_at(run, objects.to));
    double highest = sampling_probability(size, smallest_interval);
    double gap = (objects.to - objects.from) / (objects.amount * run->interval / size * highest);
    double born = objects.from + exponential(run, gap);
    while (born < objects.to) {
        tenure_sample sample = {.size = (uint64_t)size, .ticket = uniform(run, 0, highest)};
        offer(run, target, sample, born, objects.dies(run, born, objects.parameter));
        born += exponential(run, gap);
    }
}

void add_object(simulated_run *run, trend *target, double amount, double born, double dies) {
    tenure_sample sample = {.size = (uint64_t)(amount * run->interval),
                            .ticket = uniform(run, 0, 1)};
    offer(run, target, sample, born, dies);
}
