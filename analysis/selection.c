#include "analysis/selection.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "base/phrases.h"

/* A moment that is rounded up a little still means the end. */
#define GRACE_S 1.0

static const tenure_chunk_info *peak_in(const tenure_process *process, chunk_range range) {
    const tenure_chunk_info *peak = tenure_process_chunk(process, range.end - 1);
    for (size_t i = range.first; i < range.end; i++) {
        const tenure_chunk_info *info = tenure_process_chunk(process, i);
        peak = recorded_bytes(info) > recorded_bytes(peak) ? info : peak;
    }
    return peak;
}

static double time_of_nearest(const tenure_process *process, double time_s) {
    double nearest_s = INFINITY;
    for (size_t i = 0; i < process->chunk_count; i++) {
        double each_s = tenure_process_chunk(process, i)->time_s;
        nearest_s = fabs(each_s - time_s) < fabs(nearest_s - time_s) ? each_s : nearest_s;
    }
    return nearest_s;
}

static double time_of_moment(const tenure_process *process, moment when, double if_none_s) {
    switch (when.kind) {
    case MOMENT_AFTER_START:
        return when.seconds;
    case MOMENT_BEFORE_END:
        return last_chunk(process)->time_s - when.seconds;
    case MOMENT_UNIX:
        return when.seconds - (double)process->start_unix_ns / 1e9;
    case MOMENT_PEAK:
        return peak_in(process, (chunk_range){0, process->chunk_count})->time_s;
    default:
        return if_none_s;
    }
}

/* NaN if it must be near a chunk, and lies outside the run. */
static double time_in(const tenure_process *process, moment when, double if_none_s) {
    double time_s = time_of_moment(process, when, if_none_s);
    if (!when.takes_nearest) {
        return time_s;
    }
    bool is_in_run = time_s >= -GRACE_S && time_s <= last_chunk(process)->time_s + GRACE_S;
    return is_in_run ? time_of_nearest(process, time_s) : NAN;
}

chunk_range select_chunks(const selection *chosen, const tenure_process *process) {
    double since_s = time_in(process, chosen->since, -INFINITY);
    double until_s = time_in(process, chosen->until, INFINITY);
    chunk_range range = {0};
    for (size_t i = 0; i < process->chunk_count && (!chosen->pid || chosen->pid == process->pid);
         i++) {
        double time_s = tenure_process_chunk(process, i)->time_s;
        range.end += time_s <= until_s;
        range.first += time_s <= until_s && time_s < since_s;
    }
    return range;
}

const tenure_chunk_info *peak_chunk(const selection *chosen, const tenure_process *process) {
    chunk_range range = select_chunks(chosen, process);
    return range.first < range.end ? peak_in(process, range) : NULL;
}

bool matches_pattern(const char *pattern, const char *name) {
    return !pattern || (name && (strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0));
}

bool matches_any(const char *const *patterns, const char *name) {
    for (; name && patterns && *patterns; patterns++) {
        if (matches_pattern(*patterns, name)) {
            return true;
        }
    }
    return false;
}

bool adds_up(const selection *chosen, const tenure_heap_total *heap) {
    return heap &&
           (chosen->heap ? matches_pattern(chosen->heap, heap->name) : !heap->counts_in_parent);
}

bool selects_trace(const selection *chosen, const tenure_trace *trace) {
    return matches_pattern(chosen->heap, trace->heap) && matches_pattern(chosen->type, trace->type);
}

bool selects_thread(const selection *chosen, const char *name, int os_id) {
    return matches_pattern(chosen->thread, name) ||
           (os_id && strcmp(chosen->thread, make_phrase("%d", os_id).text) == 0);
}

bool selects_sample(const selection *chosen, const tenure_sample *sample) {
    const tenure_thread *thread = sample->thread;
    return selects_trace(chosen, sample->trace) &&
           selects_thread(chosen, thread ? thread->name : NULL, thread ? thread->os_id : 0);
}

bool select_latest_dump(const tenure_process *process, selection *chosen) {
    chunk_range range = select_chunks(chosen, process);
    for (; range.first < range.end; range.end--) {
        const tenure_chunk_info *info = tenure_process_chunk(process, range.end - 1);
        if (info->live_samples > 0) {
            chosen->until = (moment){MOMENT_AFTER_START, info->time_s, false};
            return true;
        }
    }
    return false;
}
