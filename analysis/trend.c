#include "analysis/trend.h"

#include <math.h>

#include "base/chance.h"

const double age_fractions[AGES] = {0, 1.0 / 24, 1.0 / 12, 1.0 / 6, 1.0 / 3, 1.0 / 2};

static void note_largest(trend *total, const timeline *line, int pick, double size, double born_s) {
    if (size > total->largest[pick]) {
        total->largest[pick] = size;
        total->largest_born_s = pick == line->end ? born_s : total->largest_born_s;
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
    total->variance_at_end += pick == line->end ? weight * weight * (1 - probability) : 0;
    total->is_mapped |= sample->mapped_size > 0;
    note_largest(total, line, pick, size, sample->born_s);
    for (int age = 0; age < AGES; age++) {
        aged_trend *sums = &total->at_age[age];
        double old_enough_s = sample->born_s + age_fractions[age] * line->span_s;
        if (old_enough_s > line->time_s[pick]) {
            return;
        }
        sums->held[pick] += weight;
        sums->carried[pick] += pick > 0 && old_enough_s <= line->time_s[pick - 1] ? weight : 0;
        sums->squares_at_40 += pick == line->at_40 ? weight * weight : 0;
        sums->squares_at_end += pick == line->end ? weight * weight : 0;
        if (pick == line->end && old_enough_s > line->time_s[line->at_40]) {
            sums->fresh += weight;
            sums->fresh_squares += weight * weight;
            /* An embedder's policy is taken to have been the same all along. */
            double early = sampling_probability(sampled_size(sample), line->early_interval);
            sums->fresh_early_weights +=
                weight * size / (by_own_policy ? fmin(early, probability) : early);
        }
    }
}

void trend_add(trend *total, const trend *part, const timeline *line) {
    total->variance_at_end += part->variance_at_end;
    total->is_mapped |= part->is_mapped;
    for (int age = 0; age < AGES; age++) {
        aged_trend *sums = &total->at_age[age];
        const aged_trend *more = &part->at_age[age];
        for (int pick = 0; pick < line->count; pick++) {
            sums->held[pick] += more->held[pick];
            sums->carried[pick] += more->carried[pick];
        }
        sums->squares_at_40 += more->squares_at_40;
        sums->squares_at_end += more->squares_at_end;
        sums->fresh += more->fresh;
        sums->fresh_squares += more->fresh_squares;
        sums->fresh_early_weights += more->fresh_early_weights;
    }
    for (int pick = 0; pick < line->count; pick++) {
        note_largest(total, line, pick, part->largest[pick], part->largest_born_s);
    }
}

double trend_peak(const trend *total, const timeline *line) {
    double peak = 0;
    for (int pick = 0; pick < line->count; pick++) {
        peak = fmax(peak, total->at_age[0].held[pick]);
    }
    return peak;
}
