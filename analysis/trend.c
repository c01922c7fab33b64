#include "analysis/trend.h"

#include <math.h>

#include "base/chance.h"

#define NEWBORN_AGE 0.005 /* of the span */

const double age_fractions[AGES] = {0, 1.0 / 24, 1.0 / 12, 1.0 / 6, 1.0 / 3, 1.0 / 2};

static void add_sums(sample_sums *total, sample_sums part) {
    total->bytes += part.bytes;
    total->squares += part.squares;
    total->variance += part.variance;
}

void size_sums_add(size_sums *total, size_sums part, double factor) {
    total->bytes += factor * part.bytes;
    total->logs += factor * part.logs;
    total->squared_logs += factor * part.squared_logs;
}

double mean_log_size(size_sums sizes) {
    return sizes.logs / sizes.bytes;
}

double log_size_spread(size_sums sizes) {
    return sqrt(fmax(0, sizes.squared_logs / sizes.bytes - pow(mean_log_size(sizes), 2)));
}

static sample_sums sums_of(double weight, double other_weight, double size) {
    return (sample_sums){weight, weight * other_weight, weight * (other_weight - size)};
}

static size_sums sums_of_size(double size) {
    return (size_sums){1, log(size), log(size) * log(size)};
}

static void add_size(trend *total, const timeline *line, int pick, double weight, double size) {
    for (baseline each = 0; each < BASELINES; each++) {
        if (pick == line->windows[each].from) {
            size_sums_add(&total->sizes_at_baseline[each], sums_of_size(size), weight);
        }
    }
    if (pick == line->end) {
        size_sums_add(&total->sizes_at_end, sums_of_size(size), weight);
    }
}

void trend_add_sample(trend *total, const timeline *line, int pick, const tenure_sample *sample,
                      bool by_own_policy) {
    double probability = timeline_probability(line, pick, sample);
    if (probability == 0 || sample->size == 0) {
        return;
    }
    double size = (double)sample->size;
    double weight = size / probability;
    sample_sums own = sums_of(weight, weight, size);
    sample_sums if_earlier[BASELINES] = {0};
    for (baseline each = 0; pick == line->end && each < BASELINES; each++) {
        double earlier =
            sampling_probability(sampled_size(sample),
                                 mean_interval_of_site(line->windows[each].earlier, total->excess));
        /* An embedder's policy is taken to have been the same all along. */
        if_earlier[each] =
            sums_of(weight, size / (by_own_policy ? fmin(earlier, probability) : earlier), size);
    }
    total->is_mapped |= sample->mapped_size > 0;
    bool is_newborn = line->time_s[pick] - sample->born_s < NEWBORN_AGE * line->span_s;
    total->newborn[pick] += is_newborn ? weight : 0;
    add_size(total, line, pick, weight, sampled_size(sample));
    for (int age = 0; age < AGES; age++) {
        curve *sums = &total->at_age[age];
        double old_enough_s = sample->born_s + age_fractions[age] * line->span_s;
        if (old_enough_s > line->time_s[pick]) {
            return;
        }
        sums->held[pick] += weight;
        sums->carried[pick] += pick > 0 && old_enough_s <= line->time_s[pick - 1] ? weight : 0;
        if (pick == line->end) {
            add_sums(&sums->at_end, own);
        }
        for (baseline each = 0; each < BASELINES; each++) {
            int from = line->windows[each].from;
            if (pick == from) {
                add_sums(&sums->at_baseline[each], own);
            } else if (pick == line->end && old_enough_s > line->time_s[from]) {
                add_sums(&sums->came[each].now, own);
                add_sums(&sums->came[each].if_earlier, if_earlier[each]);
            }
        }
    }
}

void trend_add(trend *total, const trend *part, const timeline *line) {
    total->is_mapped |= part->is_mapped;
    total->excess = fmax(total->excess, part->excess);
    for (baseline each = 0; each < BASELINES; each++) {
        size_sums_add(&total->sizes_at_baseline[each], part->sizes_at_baseline[each], 1);
    }
    size_sums_add(&total->sizes_at_end, part->sizes_at_end, 1);
    for (int pick = 0; pick < line->count; pick++) {
        total->newborn[pick] += part->newborn[pick];
    }
    for (int age = 0; age < AGES; age++) {
        curve *sums = &total->at_age[age];
        const curve *more = &part->at_age[age];
        for (int pick = 0; pick < line->count; pick++) {
            sums->held[pick] += more->held[pick];
            sums->carried[pick] += more->carried[pick];
        }
        add_sums(&sums->at_end, more->at_end);
        for (baseline each = 0; each < BASELINES; each++) {
            add_sums(&sums->at_baseline[each], more->at_baseline[each]);
            add_sums(&sums->came[each].now, more->came[each].now);
            add_sums(&sums->came[each].if_earlier, more->came[each].if_earlier);
        }
    }
}

double trend_rise(const trend *total, const timeline *line, baseline since) {
    const double *held = total->at_age[0].held;
    return held[line->end] - held[line->windows[since].from];
}
