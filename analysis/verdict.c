#include "analysis/verdict.h"

#include <math.h>
#include <string.h>

#include "analysis/change.h"
#include "analysis/shape.h"

/* Scores, which chance makes about χ² with one degree of freedom. */
#define THRESHOLD_FOR_ONE_CURVE 9.0
#define DOUBTFUL_SCORE 6.0
#define STRAY_SAMPLES_SCORE 4.0

#define MIN_DEVIATIONS 2.5 /* or the samples are too few to have a shape */
#define MAX_GAIN_FROM_EARLY 2.0

/* Numbers of samples. */
#define MIN_IN_CROWD 3
#define MIN_CANDIDATE_SAMPLES 8
#define MIN_STEADY_SAMPLES 10
#define MIN_SAMPLES_IN_TOOTH 15

/* For is_no_accident. */
#define NEGLIGIBLE_FALL 0.1
#define LARGE_GROWTH_FACTOR 2.0
#define MIN_REGULARITY 9.0

/* For needs_age. Ages are fractions of the span. */
#define OLD_AGE 0.15
#define FALL_PER_AGE 2.0

/* For has_only_calmed_down. */
#define MIN_REFINEMENT 2.0
#define MIN_CONFIRMED_SHARE 0.5

/* Shares of a curve's bytes. */
#define NEWBORN_MAJORITY 0.55
#define MIN_UNSETTLED_SHARE 0.1

#define MIN_TOUCHED_BYTES (1024 * 1024.0)

/* After so many times its busy time, an idle process may as well have been loading its data. */
#define LONGEST_SLEEP_PER_SPAN 3.0
#define LONGEST_IDLE_PER_SPAN 0.5

const char *const verdict_names[VERDICT_KINDS] = {
    [VERDICT_GROWING] = "growing", [VERDICT_STEADY] = "steady", [VERDICT_UNKNOWN] = "unknown"};

/* A container's larger block is often the very allocation that causes a chunk, which then has the
 * old block too. That would read as a fall, so a newborn majority stands for the whole. */
static series series_at(const trend *subject, const timeline *line, int age) {
    const curve *sums = &subject->at_age[age];
    series values = {line, {0}, sums->carried, age_fractions[age] * line->span_s};
    for (int pick = 0; pick < line->count; pick++) {
        bool keeps_old = pick > 0 && sums->carried[pick] >= NEWBORN_MAJORITY * sums->held[pick - 1];
        double newborn = age == 0 && keeps_old ? subject->newborn[pick] : 0;
        values.held[pick] =
            newborn > NEWBORN_MAJORITY * sums->held[pick] ? newborn : sums->held[pick];
    }
    return values;
}

/* The questions */

/* A curve that only ever rose, and by much or step after step, is no chance of the program's. An
 * old curve is too short to show that. */
static bool is_no_accident(const series *values, const shape *form, double late_rise) {
    double at_end = values->held[values->line->end];
    return values->age_s < OLD_AGE * values->line->span_s &&
           form->deepest_fall <= NEGLIGIBLE_FALL * late_rise &&
           (at_end >= LARGE_GROWTH_FACTOR * peak_until(values->held, form->from) ||
            regularity(values, form->from) >= MIN_REGULARITY);
}

/* Is it more than chance? If the program's own is ruled out, only the sampling is left to doubt,
 * and a few large objects are enough. A warm-up rises too, so the early stretch is no evidence by
 * itself, and adds only so much to a crowd of later samples. */
static double score_of(const curve *sums, const series *values, const shape *form, baseline since) {
    change late = change_since(sums, since == FROM_EARLY ? FROM_MIDDLE : since);
    change whole = change_since(sums, since);
    if (whole.rise < MIN_DEVIATIONS * change_deviation(&whole, SAMPLING_ALONE)) {
        return fmin(DOUBTFUL_SCORE, change_score(&late, RANDOM_OBJECTS));
    }
    if (!is_no_accident(values, form, late.rise)) {
        return change_score(&late, RANDOM_OBJECTS);
    }
    double most = change_sample_count(&late) < MIN_IN_CROWD
                      ? INFINITY
                      : MAX_GAIN_FROM_EARLY * change_score(&late, SAMPLING_ALONE);
    return fmax(change_score(&late, RANDOM_OBJECTS),
                fmin(most, change_score(&whole, SAMPLING_ALONE)));
}

/* Is the age needed? An older curve lags, and shows a warm-up as a late rise. So it counts only
 * where falls hide the floor of the whole: the older, the deeper, and for the oldest a true tooth.
 */
static bool needs_age(const series *all, double interval, int age, double rise) {
    double fraction = age_fractions[age];
    double least_tooth =
        fmax(MIN_SAMPLES_IN_TOOTH * interval, fraction * peak_until(all->held, all->line->end));
    return deepest_fall(all) >=
           fmax(FALL_PER_AGE * fraction * rise, fraction >= OLD_AGE ? least_tooth : 0);
}

/* A stock that stops turning over grows older, and is sampled more finely. Both can look like a
 * rise from a baseline of few samples. All the earlier picks together know its size better. */
static bool has_only_calmed_down(const trend *subject, const change *seen, int from, int end) {
    const double *held = subject->at_age[0].held;
    double earlier = 0;
    for (int pick = 0; pick <= from; pick++) {
        earlier += held[pick] / (from + 1);
    }
    return subject->excess > 0 &&
           seen->came_if_earlier.squares > MIN_REFINEMENT * seen->came.squares &&
           held[end] - earlier < MIN_CONFIRMED_SHARE * seen->rise;
}

static bool has_few_samples(const trend *subject, const timeline *line) {
    double least = MIN_STEADY_SAMPLES * interval_of_site(line, subject->excess);
    return least > MIN_GROWTH_BYTES && peak_until(subject->at_age[0].held, line->end) < least;
}

/* Rates */

static verdict with_rate(verdict_kind kind, double rise, double deviation, double seconds) {
    return seconds > 0 ? (verdict){.kind = kind, rise / seconds, 2 * deviation / seconds}
                       : (verdict){.kind = kind};
}

/* A leak that began late, or has paused, gets the rate of the time in which it rose. */
static verdict growing(const series *values, const shape *form, double deviation) {
    const timeline *line = values->line;
    double window_s = line->span_s - fmax(line->time_s[form->from], values->age_s);
    double lead_s = window_s - form->rising_s - form->quiet_s;
    double usual_gap_s = 2 * form->longest_gap_s;
    double paused_s = form->quiet_s > usual_gap_s + line->span_s / MAX_PICKS ? form->quiet_s : 0;
    verdict found = with_rate(VERDICT_GROWING, form->rise, deviation,
                              window_s - paused_s - (lead_s > usual_gap_s ? lead_s : 0));
    found.paused_s = paused_s + line->idle_s;
    if (line->idle_s >
        (line->is_asleep ? LONGEST_SLEEP_PER_SPAN : LONGEST_IDLE_PER_SPAN) * line->span_s) {
        found.kind = VERDICT_UNKNOWN;
        found.rise = form->rise;
        found.record_longer_s = line->span_s;
    }
    return found;
}

static double seconds_since_middle(const timeline *line) {
    return line->span_s - line->time_s[line->windows[FROM_MIDDLE].from];
}

/* The whole */

double time_until_verdicts_s(const timeline *line) {
    const double spare_picks = 2; /* since checkpoints are uneven */
    double needed_s = line->span_s * (MIN_PICKS + spare_picks) / line->count;
    return fmax(needed_s, 2 * SHORTEST_SPAN_S) - line->span_s;
}

static verdict unjudged(const timeline *line, double rise, double min_rise) {
    return (verdict){.kind = VERDICT_UNKNOWN,
                     .rise = rise >= min_rise ? rise : 0,
                     .record_longer_s = rise >= min_rise ? time_until_verdicts_s(line) : 0};
}

verdict judge_series(const timeline *line, const double values[MAX_PICKS], double min_rise) {
    series measured = {.line = line};
    memcpy(measured.held, values, sizeof measured.held);
    double rise = values[line->end] - values[line->windows[FROM_MIDDLE].from];
    min_rise = fmax(MIN_GROWTH_BYTES, min_rise);
    if (!line->can_be_judged || isnan(rise)) {
        return unjudged(line, rise, min_rise);
    }
    for (baseline since = 0; since < BASELINES; since++) {
        shape form = shape_of(&measured, line->windows[since].from);
        if (rise >= min_rise && has_shape_of_leak(&measured, &form)) {
            return growing(&measured, &form, min_rise / 4);
        }
    }
    verdict found = with_rate(VERDICT_STEADY, rise, min_rise / 4, seconds_since_middle(line));
    double unsettled = unsettled_rise(&measured);
    if (unsettled >= fmax(min_rise, MIN_UNSETTLED_SHARE * values[line->end])) {
        found.kind = VERDICT_UNKNOWN;
        found.rise = unsettled;
        found.record_longer_s = line->span_s;
    }
    return found;
}

double noise_of_rise(const timeline *line, double bytes) {
    return sqrt(2 * line->interval * bytes);
}

static verdict judge_touched_pages(const trend *subject, const timeline *line) {
    const curve *sums = &subject->at_age[0];
    return judge_series(line, sums->held,
                        fmax(MIN_TOUCHED_BYTES, 4 * sqrt(2 * sums->at_end.variance)));
}

bool trend_is_candidate(const trend *subject, const timeline *line) {
    for (int age = 0; line->can_be_judged && age < AGES; age++) {
        change seen = change_since(&subject->at_age[age], FROM_MIDDLE);
        if (change_sample_count(&seen) >= MIN_CANDIDATE_SAMPLES) {
            return true;
        }
    }
    return false;
}

judge judge_for(const timeline *line, size_t candidates) {
    return (judge){line, THRESHOLD_FOR_ONE_CURVE + 2 * log(fmax(1, (double)candidates))};
}

/* The rise that comes closest to being called a leak. */
typedef struct suspicion {
    double score, rise;
    verdict if_significant;
} suspicion;

static suspicion strongest_suspicion(const judge *rules, const trend *subject) {
    const timeline *line = rules->line;
    series all = series_at(subject, line, 0);
    suspicion strongest = {0};
    for (int tried = 0; tried < BASELINES * AGES; tried++) {
        baseline since = (baseline)(tried / AGES);
        int age = tried % AGES;
        change seen = change_since(&subject->at_age[age], since);
        double late_rise = change_since(&subject->at_age[age], FROM_MIDDLE).rise;
        if (fmin(seen.rise, late_rise) < MIN_GROWTH_BYTES ||
            (since == FROM_EARLY &&
             2 * age_fractions[age] * line->span_s > line->time_s[line->windows[since].from])) {
            continue;
        }
        series values = series_at(subject, line, age);
        shape form = shape_of(&values, line->windows[since].from);
        double score = score_of(&subject->at_age[age], &values, &form, since);
        if (score > strongest.score && has_shape_of_leak(&values, &form) &&
            needs_age(&all, interval_of_site(line, subject->excess), age, seen.rise) &&
            !has_only_calmed_down(subject, &seen, form.from, line->end)) {
            double deviation =
                hypot(change_deviation(&seen, RANDOM_OBJECTS), seen.came.squares / seen.came.bytes);
            strongest = (suspicion){score, seen.rise, growing(&values, &form, deviation)};
        }
        if (strongest.score >= rules->significance_threshold) {
            break;
        }
    }
    return strongest;
}

/* Steady takes evidence: enough samples, and no rise that is too recent or too noisy to judge. */
static verdict steady_or_unknown(const judge *rules, const trend *subject, suspicion doubt) {
    const timeline *line = rules->line;
    series all = series_at(subject, line, 0);
    change seen = change_since(&subject->at_age[0], FROM_MIDDLE);
    verdict found = with_rate(VERDICT_STEADY, seen.rise, change_deviation(&seen, RANDOM_OBJECTS),
                              seconds_since_middle(line));
    double unsettled = unsettled_rise(&all);
    bool is_unsettled = unsettled > MIN_UNSETTLED_SHARE * all.held[line->end];
    if (doubt.score < DOUBTFUL_SCORE && !is_unsettled && !has_few_samples(subject, line)) {
        return found;
    }
    found.kind = VERDICT_UNKNOWN;
    /* The change since the middle does not show a rise from a trough. */
    double samples_score =
        seen.rise < unsettled ? unsettled / fmax(1, interval_of_site(line, subject->excess)) : 0;
    double score = fmax(
        doubt.score, is_unsettled ? fmax(samples_score, change_score(&seen, SAMPLING_ALONE)) : 0);
    if (score >= STRAY_SAMPLES_SCORE) {
        found.rise = fmax(doubt.rise, unsettled);
        /* A score grows with the time, and needs some to spare. */
        found.record_longer_s =
            line->span_s * fmax(1, 2 * rules->significance_threshold / score - 1);
    }
    return found;
}

verdict judge_trend(const judge *rules, const trend *subject) {
    const timeline *line = rules->line;
    if (!line->can_be_judged) {
        change seen = change_since(&subject->at_age[0], FROM_EARLY);
        bool is_stray = change_score(&seen, SAMPLING_ALONE) < STRAY_SAMPLES_SCORE;
        return unjudged(line, is_stray ? 0 : seen.rise, MIN_GROWTH_BYTES);
    }
    suspicion doubt = strongest_suspicion(rules, subject);
    if (doubt.score >= rules->significance_threshold) {
        return doubt.if_significant;
    }
    verdict touched =
        subject->is_mapped ? judge_touched_pages(subject, line) : (verdict){.kind = VERDICT_STEADY};
    return touched.kind == VERDICT_STEADY ? steady_or_unknown(rules, subject, doubt) : touched;
}

double smallest_visible_leak(const judge *rules, double excess) {
    const timeline *line = rules->line;
    const window *middle = &line->windows[FROM_MIDDLE];
    double earlier = fmax(1, mean_interval_of_site(middle->earlier, excess));
    double own = fmax(1, mean_interval_of_site(middle->own, excess));
    double needed = rules->significance_threshold / (2 * log1p(own / earlier));
    double expected = needed + 2.5 * sqrt(needed) + 4; /* which brings that many 99 times in 100 */
    double judged_share = line->span_s > 0 ? seconds_since_middle(line) / line->span_s : 0;
    return fmax(2 * MIN_GROWTH_BYTES, judged_share > 0 ? expected * own / judged_share : 0);
}
