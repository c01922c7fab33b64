#include "analysis/timeline.h"

#include <math.h>

#include "base/chance.h"

static const double baseline_fractions[BASELINES] = {
    [FROM_MIDDLE] = 0.4, [FROM_EARLY] = 0.1, [FROM_LATE] = 0.65};

#define PICK_JITTER 0.25 /* of a step */

/* Shares of the run, at its end. */
#define SURELY_SHUTDOWN 0.03
#define SHORTEST_PAUSE 0.15

/* Live bytes below this share of their recent peak have collapsed. */
#define COLLAPSED_IF_SHUT_DOWN 0.9
#define COLLAPSED_IF_CUT 0.5

/* The most that an idle process does. */
#define IDLE_BYTES_PER_S 1e5
#define IDLE_SHARE_OF_BUSY_RATE 0.05
#define IDLE_SHARE_OF_ALLOCATIONS 0.25
#define IDLE_SHARE_OF_CORE 0.02
#define ASLEEP_BYTES_PER_S 4e3
#define IDLE_RESIDENT_RISE_BYTES (1024 * 1024.0)
#define IDLE_RISE_BYTES (32 * 1024.0)

/* A runtime ends its heap before the exit, and chunks go on while it frees its objects. */
static size_t start_of_exit(const run_history *run) {
    const chunk_point *chunks = run->chunks;
    size_t last = run->chunk_count - 1;
    double earliest_s = (1 - PERHAPS_SHUTDOWN) * chunks[last].time_s;
    for (size_t i = last; i-- > 0 && chunks[i + 1].time_s >= earliest_s;) {
        if (chunks[i].is_in_exit && !chunks[i + 1].is_in_exit) {
            return i;
        }
    }
    return last;
}

/* A shutdown frees what had leaked, so it ends before live bytes collapse. */
size_t chunk_before_shutdown(const run_history *run) {
    const chunk_point *chunks = run->chunks;
    bool has_shut_down = run->ending == RUN_SHUT_DOWN;
    size_t last = has_shut_down ? start_of_exit(run) : run->chunk_count - 1;
    double duration_s = chunks[last].time_s;
    while (has_shut_down && last > 0 &&
           (chunks[last].is_in_exit || chunks[last].time_s > (1 - SURELY_SHUTDOWN) * duration_s)) {
        last--;
    }
    double highest = chunks[last].live_bytes;
    for (size_t i = last; i-- > 0 && chunks[i].time_s >= (1 - PERHAPS_SHUTDOWN) * duration_s;) {
        highest = fmax(highest, chunks[i].live_bytes);
    }
    double collapsed = (has_shut_down ? COLLAPSED_IF_SHUT_DOWN : COLLAPSED_IF_CUT) * highest;
    while (run->ending != RUN_GOES_ON && chunks[last].live_bytes < collapsed) {
        last--;
    }
    return last;
}

static bool was_idle_between(const chunk_point *from, const chunk_point *to) {
    double seconds = to->time_s - from->time_s;
    double allocated = to->allocated_bytes - from->allocated_bytes;
    return allocated <= IDLE_BYTES_PER_S * seconds &&
           allocated * from->time_s <= IDLE_SHARE_OF_BUSY_RATE * from->allocated_bytes * seconds &&
           allocated <= IDLE_SHARE_OF_ALLOCATIONS * to->allocated_bytes &&
           to->cpu_s - from->cpu_s <= IDLE_SHARE_OF_CORE * seconds &&
           fabs(to->live_bytes - from->live_bytes) <= IDLE_RISE_BYTES &&
           to->resident_bytes - from->resident_bytes <= IDLE_RESIDENT_RISE_BYTES;
}

/* A process with no work cannot leak, so its level memory is no evidence of health. */
static size_t chunk_before_pause(const run_history *run, size_t last) {
    const chunk_point *end = &run->chunks[last];
    for (size_t i = 0; run->chunks[i].time_s < (1 - SHORTEST_PAUSE) * end->time_s; i++) {
        if (was_idle_between(&run->chunks[i], end)) {
            return i;
        }
    }
    return last;
}

/* A heap that keeps all it allocates is collected only as it doubles, and shows nothing new in
 * between. If it went on allocating at a like pace, that stretch is not a plateau but unknown. */
static size_t chunk_at_last_collection(const run_history *run, size_t last) {
    const double like_pace = 0.5;
    const double same_collection = 0.98;
    const chunk_point *end = &run->chunks[last];
    double tested_s = end->tested_until_s;
    bool kept_pace =
        end->untested_bytes * tested_s > like_pace * end->live_bytes * (end->time_s - tested_s);
    while (kept_pace && last > 0 && run->chunks[last - 1].time_s > tested_s &&
           run->chunks[last - 1].tested_until_s >= same_collection * tested_s) {
        last--;
    }
    return last;
}

static double strongest_thinning_after(const run_history *run, double time_s) {
    double interval = 0;
    for (size_t i = 0; i < run->thinning_count; i++) {
        if (run->thinnings[i].time_s > time_s) {
            interval = fmax(interval, run->thinnings[i].interval);
        }
    }
    return interval;
}

static void pick_chunks(const run_history *run, size_t last, timeline *line) {
    const chunk_point *chunks = run->chunks;
    size_t at = 0;
    for (int step = 1; step <= MAX_PICKS; step++) {
        /* Even steps could fall in with a cycle of the program, and show it as a slow rise. */
        double wanted_s = line->span_s * (step + PICK_JITTER * sin(step * step)) / MAX_PICKS;
        while (at < last && (step == MAX_PICKS ||
                             chunks[at + 1].time_s - wanted_s <= wanted_s - chunks[at].time_s)) {
            at++;
        }
        if (line->count == 0 || line->chunk[line->count - 1] != at) {
            line->chunk[line->count] = at;
            line->time_s[line->count++] = chunks[at].time_s;
            line->abridged_interval = fmax(line->abridged_interval, chunks[at].abridged_interval);
        }
    }
    for (int pick = 0; pick < line->count; pick++) {
        line->thinned_to[pick] =
            fmax(line->abridged_interval, strongest_thinning_after(run, line->time_s[pick]));
    }
}

int pick_nearest(const timeline *line, double time_s) {
    int nearest = 0;
    for (int pick = 1; pick < line->count; pick++) {
        if (fabs(line->time_s[pick] - time_s) < fabs(line->time_s[nearest] - time_s)) {
            nearest = pick;
        }
    }
    return nearest;
}

/* Over the time that chunks `first` to `last` cover, as if later thinnings had been in force. */
static interval_means mean_intervals(const run_history *run, double least, size_t first,
                                     size_t last) {
    chunk_point before = first > 0 ? run->chunks[first - 1] : (chunk_point){0};
    double from_s = before.time_s;
    double finest = 0;
    double coarsest = 0;
    for (size_t i = first; i <= last; before = run->chunks[i++]) {
        const chunk_point *chunk = &run->chunks[i];
        double thinned = strongest_thinning_after(run, (before.time_s + chunk->time_s) / 2);
        double floor = fmax(least, thinned) * (chunk->time_s - before.time_s);
        double integral = chunk->interval_integral - before.interval_integral;
        coarsest += fmax(floor, integral);
        finest += fmax(floor, integral - (chunk->focus_integral - before.focus_integral));
    }
    double seconds = before.time_s - from_s;
    return seconds > 0 ? (interval_means){finest / seconds, coarsest / seconds, seconds}
                       : (interval_means){0};
}

double mean_interval_of_site(interval_means means, double excess) {
    return fmin(means.coarsest, means.finest + excess / means.seconds);
}

double interval_of_site(const timeline *line, double excess) {
    const window *middle = &line->windows[FROM_MIDDLE];
    return line->can_be_judged ? fmax(mean_interval_of_site(middle->earlier, excess),
                                      mean_interval_of_site(middle->own, excess))
                               : line->interval;
}

static timeline timeline_until(const run_history *run, size_t last) {
    timeline line = {.span_s = run->chunks[last].time_s};
    pick_chunks(run, last, &line);
    line.end = line.count - 1;
    line.can_be_judged = line.count >= MIN_PICKS && line.span_s >= SHORTEST_SPAN_S;
    for (baseline each = 0; each < BASELINES; each++) {
        int from = pick_nearest(&line, baseline_fractions[each] * line.span_s);
        line.windows[each] =
            (window){from, mean_intervals(run, line.abridged_interval, 0, line.chunk[from]),
                     mean_intervals(run, line.abridged_interval, line.chunk[from] + 1, last)};
    }
    const window *middle = &line.windows[FROM_MIDDLE];
    line.interval = fmax(middle->earlier.coarsest, middle->own.coarsest);
    if (!line.can_be_judged) { /* the span may then be a sliver of the run */
        size_t final = run->chunk_count - 1;
        line.interval =
            fmax(line.interval,
                 mean_intervals(run, run->chunks[final].abridged_interval, 0, final).coarsest);
    }
    return line;
}

timeline timeline_of(const run_history *run) {
    size_t last = chunk_at_last_collection(run, chunk_before_shutdown(run));
    size_t paused = chunk_before_pause(run, last);
    timeline busy = timeline_until(run, paused);
    busy.idle_s = run->chunks[last].time_s - busy.span_s;
    busy.is_asleep = run->chunks[last].allocated_bytes - run->chunks[paused].allocated_bytes <=
                     ASLEEP_BYTES_PER_S * busy.idle_s;
    return busy.can_be_judged ? busy : timeline_until(run, last);
}

double timeline_probability(const timeline *line, int pick, const tenure_sample *sample) {
    if (line->thinned_to[pick] == 0) {
        return sample->probability;
    }
    /* Rounded as the recorder rounds, so that a sample weighs the same before and after. */
    double thinned = (float)sampling_probability(sampled_size(sample), line->thinned_to[pick]);
    return sample->ticket < thinned ? fmin(sample->probability, thinned) : 0;
}
