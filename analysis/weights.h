/* What each trace and thread of a process weighs. Tables, differences and exports all start here.
 */
#pragma once

#include "analysis/estimate.h"
#include "analysis/selection.h"
#include "base/offline/memory.h"

typedef enum measure { BY_LIVE, BY_ALLOCATED, BY_WAIT, MEASURES } measure;

extern const char *const measure_names[MEASURES];

typedef struct weighted_trace {
    const tenure_trace *trace; /* has no frames for the stacks that were shed or dropped */
    const char *thread;        /* its name; NULL if unknown */
    estimate weight;           /* bytes and objects, or seconds and waits */
    double longest_s;          /* of the waits; NaN if only some of the trace's are selected */
} weighted_trace;

/* A heap that is carved from a recorded one is left out, and so is the address space that mappings
 * have allocated, unless the selection names that heap. */
typedef struct process_weights {
    const tenure_chunk_info *chunk, *base; /* totals count from the second; NULL means the start */
    const tenure_module *program;
    double interval;             /* for estimate_range */
    LIST(weighted_trace) traces; /* one for each trace and name of thread, by the trace's index */
    double total;
    double unassigned; /* what may be the selected thread's too, since its threads are not known */
    owned_memory owned;
} process_weights;

/* False, with nothing to free, if no selected chunk can be read or has that measure. What a JVM
 * has live is a number of samples, so its weights must not be added to those of tenure's. */
bool weigh_process(tenure_reader *reader, const tenure_process *process, const selection *chosen,
                   measure by, process_weights *weights);
void weights_free(process_weights *weights);
