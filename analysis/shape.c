#include "analysis/shape.h"

#include <math.h>

enum { MIN_STEPS = 3 };

/* Shares of the span. */
#define WARM_UP 0.25
#define LONGEST_STEP 0.13
#define DOUBLING_GAP 0.4
#define GAP_SLACK 0.05
#define SHORTEST_RISE_BEFORE_PAUSE 0.45
#define SHORTEST_PLATEAU 0.3

/* Shares of the rise. */
#define NEGLIGIBLE 0.02
#define DEEPEST_FALL (1 / 3.5)
#define LARGEST_STEP (2 / 3.0)
#define TWO_LARGEST_STEPS 0.9 /* the last two of three that double are 6/7 */
#define MIN_LATER_SHARE 0.3
#define PLATEAU_BAND 0.1

#define LATER_RISE_PER_FALL 1.5

/* A block that doubles stands still for twice as long as it did the time before. */
#define QUIET_PER_GAP 2.0
#define PLATEAU_PER_RISING_TIME 1.5
#define PAUSE_PER_RISING_TIME 0.75

double deepest_fall(const series *subject) {
    const timeline *line = subject->line;
    double peak = 0;
    double deepest = 0;
    for (int pick = pick_nearest(line, WARM_UP * line->span_s); pick < line->count; pick++) {
        peak = fmax(peak, subject->held[pick]);
        deepest = fmax(deepest, peak - subject->held[pick]);
    }
    return deepest;
}

double peak_until(const double held[MAX_PICKS], int last) {
    double peak = 0;
    for (int pick = 0; pick <= last; pick++) {
        peak = fmax(peak, held[pick]);
    }
    return peak;
}

double regularity(const series *subject, int from) {
    const double *held = subject->held;
    double squares = 0;
    for (int pick = from + 1; pick <= subject->line->end; pick++) {
        squares += pow(held[pick] - held[pick - 1], 2);
    }
    return squares > 0 ? pow(held[subject->line->end] - held[from], 2) / squares : 0;
}

/* What came and went just before the pick. */
static double traffic_at(const series *subject, int pick) {
    const double *held = subject->held;
    return subject->carried ? held[pick - 1] + held[pick] - 2 * subject->carried[pick]
                            : fabs(held[pick] - held[pick - 1]);
}

static int last_active_pick(const series *subject, int from, double rise) {
    int pick = subject->line->end;
    for (double traffic = 0; pick > from; pick--) {
        if ((traffic += traffic_at(subject, pick)) > NEGLIGIBLE * rise) {
            break;
        }
    }
    return pick;
}

static double value_at(const series *subject, double time_s) {
    const double *times = subject->line->time_s;
    int after = 1;
    while (after < subject->line->end && times[after] < time_s) {
        after++;
    }
    double share = (time_s - times[after - 1]) / (times[after] - times[after - 1]);
    return subject->held[after - 1] + share * (subject->held[after] - subject->held[after - 1]);
}

/* Takes it out of the steps. One event of the program can straddle a pick. */
static double take_largest_step(const timeline *line, double steps[MAX_PICKS], int from) {
    int first = from;
    int last = from;
    double largest = 0;
    for (int pick = from + 1; pick <= line->end; pick++) {
        bool takes_next = pick < line->end && line->time_s[pick + 1] - line->time_s[pick - 1] <=
                                                  LONGEST_STEP * line->span_s;
        double step = steps[pick] + (takes_next ? steps[pick + 1] : 0);
        if (step > largest) {
            largest = step;
            first = pick;
            last = pick + takes_next;
        }
    }
    steps[first] = steps[last] = 0;
    return largest;
}

static void measure_steps(const series *subject, shape *seen) {
    const timeline *line = subject->line;
    double steps[MAX_PICKS] = {0};
    double floor = subject->held[line->end];
    double first_s = NAN;
    double last_s = NAN;
    double next_s = NAN;
    for (int pick = line->end; pick > seen->from; pick--) {
        steps[pick] = fmax(0, floor - subject->held[pick - 1]);
        floor -= steps[pick];
        if (steps[pick] > NEGLIGIBLE * seen->rise) {
            seen->longest_gap_s = fmax(seen->longest_gap_s, next_s - line->time_s[pick]);
            seen->step_count++;
            next_s = line->time_s[pick];
            last_s = fmax(last_s, next_s);
            first_s = line->time_s[pick - 1];
        }
    }
    seen->largest_step = take_largest_step(line, steps, seen->from);
    seen->second_step = take_largest_step(line, steps, seen->from);
    seen->rising_s = last_s - first_s;
    seen->quiet_s = line->span_s - last_s;
}

shape shape_of(const series *subject, int from) {
    const timeline *line = subject->line;
    double at_end = subject->held[line->end];
    shape seen = {.from = from, .until = from, .rise = at_end - subject->held[from]};
    if (seen.rise > 0) {
        seen.until = last_active_pick(subject, from, seen.rise);
        seen.deepest_fall = deepest_fall(subject);
        measure_steps(subject, &seen);
        double middle_s = (line->time_s[from] + line->time_s[seen.until]) / 2;
        /* When a doubling has only begun, the one before it lies just short of the middle. */
        middle_s -=
            seen.longest_gap_s >= DOUBLING_GAP * line->span_s ? 2 * GAP_SLACK * line->span_s : 0;
        seen.later_share = (at_end - value_at(subject, middle_s)) / seen.rise;
    }
    return seen;
}

/* Not a sawtooth, a wave or bursts. */
static bool stays_up(const shape *seen) {
    return seen->rise > 0 && seen->deepest_fall <= DEEPEST_FALL * seen->rise;
}

static bool is_unbroken(const series *subject, const shape *seen) {
    return seen->longest_gap_s <= LONGEST_STEP * subject->line->span_s;
}

/* Not one load, or two some time apart. */
static bool recurs(const series *subject, const shape *seen) {
    return seen->step_count >= MIN_STEPS && seen->largest_step <= LARGEST_STEP * seen->rise &&
           (is_unbroken(subject, seen) ||
            seen->largest_step + seen->second_step <= TWO_LARGEST_STEPS * seen->rise);
}

/* A full cache goes on replacing its entries. What neither allocates nor frees has shown no bound.
 */
static double longest_pause_s(const series *subject, const shape *seen) {
    const timeline *line = subject->line;
    bool is_at_rest = subject->carried && line->span_s - line->time_s[seen->until] >= seen->quiet_s;
    return is_at_rest && seen->rising_s >= SHORTEST_RISE_BEFORE_PAUSE * line->span_s
               ? PAUSE_PER_RISING_TIME * seen->rising_s - 2 * subject->age_s
               : 0;
}

/* Not a cache that has filled, or is levelling off. */
static bool is_still_going_on(const series *subject, const shape *seen) {
    /* The picks blur both ends of a gap. */
    double slack = is_unbroken(subject, seen) ? GAP_SLACK : 2 * GAP_SLACK;
    double longest_quiet_s = QUIET_PER_GAP * seen->longest_gap_s + slack * subject->line->span_s;
    return seen->later_share >= MIN_LATER_SHARE &&
           seen->later_share * seen->rise >= LATER_RISE_PER_FALL * seen->deepest_fall &&
           seen->quiet_s <= fmax(longest_quiet_s, longest_pause_s(subject, seen));
}

bool has_shape_of_leak(const series *subject, const shape *seen) {
    return stays_up(seen) && recurs(subject, seen) && is_still_going_on(subject, seen);
}

/* One fall is no evidence of a bound, if it has been rising for long since. */
static double rise_since_trough(const series *subject) {
    const timeline *line = subject->line;
    const double *held = subject->held;
    int trough = line->end;
    for (int pick = line->end;
         pick >= 0 && held[pick] <= held[trough] + DEEPEST_FALL * (held[line->end] - held[trough]);
         pick--) {
        trough = held[pick] < held[trough] ? pick : trough;
    }
    shape since = shape_of(subject, trough);
    since.deepest_fall = 0;
    bool is_long = line->span_s - line->time_s[trough] >= SHORTEST_PLATEAU * line->span_s;
    return is_long && since.rise >= held[trough] && regularity(subject, trough) >= MIN_STEPS + 1 &&
                   has_shape_of_leak(subject, &since)
               ? since.rise
               : 0;
}

double unsettled_rise(const series *subject) {
    const timeline *line = subject->line;
    const double *held = subject->held;
    double rise = held[line->end] - peak_until(held, line->windows[FROM_MIDDLE].from);
    double fall = deepest_fall(subject);
    if (rise <= fall) {
        return rise_since_trough(subject);
    }
    int reached = 0;
    while (held[reached] < held[line->end] - fmax(PLATEAU_BAND * rise, fall)) {
        reached++;
    }
    shape whole = shape_of(subject, 0);
    double level_s = line->span_s - line->time_s[reached];
    double needed_s = fmax(SHORTEST_PLATEAU * line->span_s,
                           recurs(subject, &whole) ? PLATEAU_PER_RISING_TIME * whole.rising_s : 0);
    return level_s < needed_s ? rise : 0;
}
