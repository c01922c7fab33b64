/* The part of a recording that a view is asked about. All zero selects everything. */
#pragma once

#include <tenure_reader.h>

typedef enum moment_kind {
    MOMENT_NONE,
    MOMENT_AFTER_START,
    MOMENT_BEFORE_END,
    MOMENT_UNIX,
    MOMENT_PEAK
} moment_kind;

typedef struct moment {
    moment_kind kind;
    double seconds;
    bool takes_nearest; /* chunk, even one just outside the range */
} moment;

typedef struct selection {
    moment since, until;
    const char *thread, *heap, *type; /* shell patterns; the first can be an id too */
    double least_age_s;
    int pid;
} selection;

typedef struct chunk_range {
    size_t first, end; /* equal if nothing of the process is selected */
} chunk_range;

/* Live figures are those of the last of these, and totals count from the chunk before the first. */
chunk_range select_chunks(const selection *chosen, const tenure_process *process);

/* Ends the selection at the latest of a JVM's chunks that has old-object samples, which it writes
 * only at a dump. False if none has. */
bool select_latest_dump(const tenure_process *process, selection *chosen);

static inline const tenure_chunk_info *last_chunk(const tenure_process *process) {
    return tenure_process_chunk(process, process->chunk_count - 1);
}

/* The selected chunk with the most recorded bytes; NULL if none is selected. */
const tenure_chunk_info *peak_chunk(const selection *chosen, const tenure_process *process);

/* Whether a heap's bytes belong in a sum. Those that its parent has too do not, unless the heap is
 * asked for by name. */
bool adds_up(const selection *chosen, const tenure_heap_total *heap);

bool selects_trace(const selection *chosen, const tenure_trace *trace);

/* `name` is NULL if the thread is not known. */
bool selects_thread(const selection *chosen, const char *name, int os_id);

/* By its trace and its thread. */
bool selects_sample(const selection *chosen, const tenure_sample *sample);

static inline bool is_old_enough(const selection *chosen, const tenure_sample *sample,
                                 const tenure_chunk_info *info) {
    return chosen->least_age_s == 0 || info->time_s - sample->born_s >= chosen->least_age_s;
}

static inline bool filters_samples(const selection *chosen) {
    return chosen->thread || chosen->heap || chosen->type || chosen->least_age_s > 0;
}

bool matches_pattern(const char *pattern, const char *name);

/* The list ends in NULL. False if either is NULL. */
bool matches_any(const char *const *patterns, const char *name);

/* Of all heaps. */
static inline double recorded_bytes(const tenure_chunk_info *info) {
    return (double)info->live_bytes + (double)info->mapped_bytes;
}
