#include "analysis/verdict.h"

#include <math.h>

#define TRIFLE (32 * 1024.0)
#define LEAST_TOUCHED (1024 * 1024.0)
#define DOUBTFUL_SCORE 6

const char *const verdict_names[VERDICT_KINDS] = {
    [VERDICT_GROWING] = "growing", [VERDICT_STEADY] = "steady", [VERDICT_UNKNOWN] = "unknown"};

/* What changed between 40% and the end, among the samples of some age. Samples that are there at
 * both ends cancel, so a big stock adds no noise. */
typedef struct change {
    const aged_trend *sums;
    const timeline *line;
    double rise, late_rise;
    double gone_squares;
    double deviation;
    double fresh_unit, gone_unit;   /* the bytes of a typical sample */
    double fresh_count, gone_count; /* in those units */
} change;

static change change_at(const trend *subject, const timeline *line, int age) {
    const aged_trend *sums = &subject->at_age[age];
    change result = {.sums = sums, .line = line};
    result.rise = sums->held[line->end] - sums->held[line->at_40];
    result.late_rise = sums->held[line->end] - sums->held[line->at_70];
    double gone = sums->fresh - result.rise;
    bool any_gone = gone > 0.5; /* less is rounding */
    result.gone_squares =
        any_gone ? fmax(0, sums->fresh_squares - (sums->squares_at_end - sums->squares_at_40)) : 0;
    result.deviation = sqrt(sums->fresh_squares + result.gone_squares);
    result.gone_unit = any_gone ? result.gone_squares / gone : 0;
    if (sums->fresh > 0) {
        result.fresh_unit = sums->fresh_squares / sums->fresh;
        result.fresh_count = sums->fresh / result.fresh_unit;
        /* Frees are seen only through early samples, however few of those there were. */
        result.gone_unit = fmax(result.gone_unit, sums->fresh_early_weights / sums->fresh);
    }
    result.gone_count = any_gone && result.gone_unit > 0 ? gone / result.gone_unit : 0;
    return result;
}

/* The likelihood ratio statistic against "as many bytes went as came". */
static double score_of(const change *seen) {
    if (seen->rise <= 0 || seen->fresh_count == 0) {
        return 0;
    }
    double total = seen->fresh_count + seen->gone_count;
    double fresh_share = seen->gone_unit / (seen->fresh_unit + seen->gone_unit);
    double score = 2 * seen->fresh_count * log(seen->fresh_count / (fresh_share * total));
    return seen->gone_count > 0
               ? score + 2 * seen->gone_count * log(seen->gone_count / ((1 - fresh_share) * total))
               : score;
}

static double freed_before(const aged_trend *sums, int pick) {
    return sums->held[pick - 1] - sums->carried[pick];
}

/* Since 25%, from a peak, and to at most `share` of that peak. */
static double deepest_fall(const aged_trend *sums, const timeline *line, double share) {
    double peak = 0;
    double deepest = 0;
    for (int pick = line->at_25; pick < line->count; pick++) {
        peak = fmax(peak, sums->held[pick]);
        if (sums->held[pick] <= share * peak) {
            deepest = fmax(deepest, peak - sums->held[pick]);
        }
    }
    return deepest;
}

/* The shapes that are not leaks */

static bool is_sawtooth_or_bursts(const change *seen) {
    double most_freed = 0;
    for (int pick = seen->line->at_25 + 1; pick < seen->line->count; pick++) {
        most_freed = fmax(most_freed, freed_before(seen->sums, pick));
    }
    return seen->rise < 4 * deepest_fall(seen->sums, seen->line, 1) ||
           seen->rise < 1.5 * most_freed;
}

static bool is_one_step(const change *seen) {
    const double *held = seen->sums->held;
    double largest = 0;
    for (int from = seen->line->at_40; from < seen->line->end; from++) {
        double within_two = from + 2 <= seen->line->end ? held[from + 2] : 0;
        largest = fmax(largest, fmax(held[from + 1], within_two) - held[from]);
    }
    return seen->rise - largest < seen->rise / 3 + sqrt(seen->gone_squares);
}

static bool is_levelling_off(const change *seen) {
    const double *held = seen->sums->held;
    double earlier_rise = held[seen->line->at_70] - held[seen->line->at_25];
    bool speeds_up = seen->late_rise - (seen->rise - seen->late_rise) / 2 >= 1.5 * seen->deviation;
    return seen->late_rise < earlier_rise / 5 && !speeds_up;
}

/* Old samples show the warm-up as a late rise. They count only if a sawtooth hides the young. */
static bool is_warm_up_seen_late(const change *seen, const trend *subject, int age) {
    double least_fall = fmax(seen->rise, 15 * fmax(seen->line->interval, seen->fresh_unit));
    return age_fractions[age] > 0.3 &&
           deepest_fall(&subject->at_age[0], seen->line, 0.5) < least_fall;
}

static bool has_shape_of_leak(const change *seen, const trend *subject, int age) {
    return seen->rise >= TRIFLE && !is_sawtooth_or_bursts(seen) && !is_one_step(seen) &&
           !is_levelling_off(seen) && !is_warm_up_seen_late(seen, subject, age);
}

/* The new block comes before the old one goes, and is often the very jump that causes a chunk. So
 * the free may show one pick later, or not yet. */
static bool was_replaced(const trend *subject, const timeline *line, int pick) {
    const aged_trend *sums = &subject->at_age[0];
    double old_size = subject->largest[pick - 1];
    return old_size < subject->largest[pick] &&
           (pick == line->end ||
            fmax(freed_before(sums, pick), freed_before(sums, pick + 1)) >= 0.999 * old_size);
}

/* One block that keeps being replaced by a larger one, such as a vector's. */
static bool is_growing_block(const trend *subject, const timeline *line) {
    const double *largest = subject->largest;
    double last = largest[line->end];
    int start = line->end;
    int replacements = 0;
    for (; start > 0 && largest[start - 1] > 0 && largest[start - 1] <= largest[start]; start--) {
        replacements +=
            line->time_s[start] > 0.2 * line->span_s && was_replaced(subject, line, start);
    }
    double largest_before = 0;
    for (int pick = 0; pick <= start; pick++) {
        largest_before = fmax(largest_before, largest[pick]);
    }
    return line->time_s[start] <= 0.35 * line->span_s && replacements >= 2 &&
           subject->largest_born_s > 0.48 * line->span_s && last >= 2 * TRIFLE &&
           last >= subject->at_age[0].held[line->end] / 2 && last >= 3.9 * largest_before &&
           last >= 10 * largest[0];
}

/* Too little evidence for "steady" */

static bool is_too_small_to_tell(const trend *subject, const timeline *line) {
    return 10 * line->interval > TRIFLE && trend_peak(subject, line) < 10 * line->interval;
}

static bool ends_suspiciously_high(const trend *subject, const timeline *line) {
    const aged_trend *sums = &subject->at_age[0];
    double early_peak = 0;
    for (int pick = 0; pick <= line->at_40; pick++) {
        early_peak = fmax(early_peak, sums->held[pick]);
    }
    double excess = sums->held[line->end] - early_peak;
    /* A block that doubles stands still for as long as it has grown. */
    bool is_one_block = subject->largest[line->end] >= sums->held[line->end] / 2;
    return excess > fmax(TRIFLE, fmax(early_peak / 4, deepest_fall(sums, line, 1) / 2)) &&
           (is_one_block || sums->held[line->end] - sums->held[line->at_70] >= excess / 10);
}

/* Rates */

static verdict with_rate(verdict_kind kind, const change *seen, int age) {
    const timeline *line = seen->line;
    double from_s = fmax(line->time_s[line->at_40], age_fractions[age] * line->span_s);
    double window_s = line->span_s - from_s;
    double rise = seen->rise;
    double even_share = rise * (line->span_s - line->time_s[line->at_70]) / window_s;
    bool began_late = seen->late_rise - even_share > seen->deviation && line->at_80 < line->end;
    if (kind == VERDICT_GROWING && began_late) {
        rise = seen->sums->held[line->end] - seen->sums->held[line->at_80];
        window_s = line->span_s - line->time_s[line->at_80];
    }
    if (window_s <= 0) {
        return (verdict){.kind = kind};
    }
    return (verdict){kind, rise / window_s,
                     2 * hypot(seen->deviation, seen->fresh_unit) / window_s};
}

verdict judge_series(const timeline *line, const double values[MAX_PICKS], double least_rise) {
    aged_trend sums = {0};
    for (int pick = 0; pick < line->count; pick++) {
        sums.held[pick] = values[pick];
        sums.carried[pick] = pick > 0 ? fmin(values[pick - 1], values[pick]) : 0;
    }
    change seen = {.sums = &sums,
                   .line = line,
                   .rise = values[line->end] - values[line->at_40],
                   .late_rise = values[line->end] - values[line->at_70],
                   .deviation = least_rise / 4};
    if (!line->can_be_judged || isnan(seen.rise)) {
        return (verdict){.kind = VERDICT_UNKNOWN};
    }
    bool grows = seen.rise >= fmax(TRIFLE, least_rise) && !is_sawtooth_or_bursts(&seen) &&
                 !is_one_step(&seen) && !is_levelling_off(&seen);
    return with_rate(grows ? VERDICT_GROWING : VERDICT_STEADY, &seen, 0);
}

double noise_of_rise(const timeline *line, double bytes) {
    return sqrt(2 * line->interval * bytes);
}

static verdict judge_touched_pages(const trend *subject, const timeline *line) {
    const aged_trend *sums = &subject->at_age[0];
    return judge_series(line, sums->held,
                        fmax(LEAST_TOUCHED, 4 * sqrt(subject->variance_at_end * 2)));
}

bool trend_is_candidate(const trend *subject, const timeline *line) {
    for (int age = 0; age < AGES; age++) {
        change seen = change_at(subject, line, age);
        if (seen.fresh_count + seen.gone_count >= 8) {
            return true;
        }
    }
    return false;
}

judge judge_for(const timeline *line, size_t candidates) {
    return (judge){.line = line, .least_score = 8 + 2 * log(fmax(1, (double)candidates))};
}

verdict judge_trend(const judge *court, const trend *subject) {
    const timeline *line = court->line;
    if (!line->can_be_judged) {
        return (verdict){.kind = VERDICT_UNKNOWN};
    }
    bool is_doubtful = is_too_small_to_tell(subject, line) || ends_suspiciously_high(subject, line);
    for (int age = 0; age < AGES; age++) {
        change seen = change_at(subject, line, age);
        double score = score_of(&seen);
        if (score >= DOUBTFUL_SCORE && has_shape_of_leak(&seen, subject, age)) {
            if (score >= court->least_score) {
                return with_rate(VERDICT_GROWING, &seen, age);
            }
            is_doubtful = true;
        }
    }
    if (subject->is_mapped && judge_touched_pages(subject, line).kind == VERDICT_GROWING) {
        return judge_touched_pages(subject, line);
    }
    if (is_growing_block(subject, line)) {
        double rate = subject->largest[line->end] / line->span_s;
        return (verdict){VERDICT_GROWING, rate, rate / 2};
    }
    change seen = change_at(subject, line, 0);
    return with_rate(is_doubtful ? VERDICT_UNKNOWN : VERDICT_STEADY, &seen, 0);
}

double smallest_visible_leak(const judge *court) {
    double early = fmax(1, court->line->early_interval);
    double late = fmax(1, court->line->late_interval);
    double samples = court->least_score / (2 * log1p(late / early));
    return fmax(2 * TRIFLE, (samples + 2.5 * sqrt(samples) + 4) * late / 0.6);
}
