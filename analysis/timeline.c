#include "analysis/timeline.h"

#include <math.h>

#include "base/chance.h"

/* A shutdown frees what had leaked, so the span ends before live bytes collapse. */
static size_t find_span_end(const run_history *run) {
    const chunk_point *chunks = run->chunks;
    size_t last = run->chunk_count - 1;
    double duration_s = chunks[last].time_s;
    while (run->has_shut_down && last > 0 && chunks[last].time_s > 0.97 * duration_s) {
        last--;
    }
    double highest = chunks[last].live_bytes;
    for (size_t i = last; i-- > 0 && chunks[i].time_s >= 0.85 * duration_s;) {
        highest = fmax(highest, chunks[i].live_bytes);
    }
    while (chunks[last].live_bytes < (run->has_shut_down ? 0.9 : 0.5) * highest) {
        last--;
    }
    return last;
}

/* A heap that keeps all it allocates is collected only as it doubles, and shows nothing new in
 * between. If it went on allocating at a like pace, that stretch is not a plateau but unknown. */
static size_t end_at_last_collection(const run_history *run, size_t last) {
    const chunk_point *end = &run->chunks[last];
    double tested_s = end->tested_until_s;
    bool kept_pace =
        end->untested_bytes * tested_s > 0.5 * end->live_bytes * (end->time_s - tested_s);
    while (kept_pace && last > 0 && run->chunks[last - 1].time_s > tested_s &&
           run->chunks[last - 1].tested_until_s >= 0.98 * tested_s) {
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
        double wanted_s = line->span_s * step / MAX_PICKS;
        while (at < last && (step == MAX_PICKS ||
                             chunks[at + 1].time_s - wanted_s <= wanted_s - chunks[at].time_s)) {
            at++;
        }
        if (line->count == 0 || line->chunk[line->count - 1] != at) {
            line->chunk[line->count] = at;
            line->time_s[line->count] = chunks[at].time_s;
            line->thinned_to[line->count++] = strongest_thinning_after(run, chunks[at].time_s);
        }
    }
}

static int pick_nearest(const timeline *line, double fraction) {
    double wanted_s = fraction * line->span_s;
    int nearest = 0;
    for (int pick = 1; pick < line->count; pick++) {
        if (fabs(line->time_s[pick] - wanted_s) < fabs(line->time_s[nearest] - wanted_s)) {
            nearest = pick;
        }
    }
    return nearest;
}

/* Over the time that chunks `first` to `last` cover, as if later thinnings had been in force. */
static double mean_interval(const run_history *run, size_t first, size_t last) {
    chunk_point before = first > 0 ? run->chunks[first - 1] : (chunk_point){0};
    double from_s = before.time_s;
    double integral = 0;
    for (size_t i = first; i <= last; before = run->chunks[i++]) {
        const chunk_point *chunk = &run->chunks[i];
        double thinned = strongest_thinning_after(run, (before.time_s + chunk->time_s) / 2);
        integral += fmax(chunk->interval_integral - before.interval_integral,
                         thinned * (chunk->time_s - before.time_s));
    }
    return before.time_s > from_s ? integral / (before.time_s - from_s) : 0;
}

timeline timeline_of(const run_history *run) {
    size_t last = end_at_last_collection(run, find_span_end(run));
    timeline line = {.span_s = run->chunks[last].time_s};
    pick_chunks(run, last, &line);
    line.at_25 = pick_nearest(&line, 0.25);
    line.at_40 = pick_nearest(&line, 0.4);
    line.at_70 = pick_nearest(&line, 0.7);
    line.at_80 = pick_nearest(&line, 0.8);
    line.end = line.count - 1;
    line.can_be_judged = line.count >= FEWEST_PICKS && line.span_s >= SHORTEST_SPAN_S;

    size_t base = line.chunk[line.at_40];
    line.early_interval = mean_interval(run, 0, base);
    line.late_interval = mean_interval(run, base + 1, last);
    line.interval = fmax(line.early_interval, line.late_interval);
    if (!line.can_be_judged) { /* the span may then be a sliver of the run */
        line.interval = fmax(line.interval, mean_interval(run, 0, run->chunk_count - 1));
    }
    return line;
}

double timeline_probability(const timeline *line, int pick, const tenure_sample *sample) {
    if (line->thinned_to[pick] == 0) {
        return sample->probability;
    }
    /* Rounded as the recorder rounds, so that a sample weighs the same before and after. */
    double thinned = (float)sampling_probability(sampled_size(sample), line->thinned_to[pick]);
    return sample->ticket < thinned ? fmin(sample->probability, thinned) : 0;
}
