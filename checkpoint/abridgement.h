/* What a chunk leaves out to fit the room that the disk cap gives it: samples, as if the interval
 * had been larger, and the stacks that then matter least. The sampler's own tables keep them all.
 */
#pragma once

#include "sampler/view.h"

enum { WANTED_STACK_FLAGS = 2048 };

/* All zero before the first chunk. */
typedef struct abridgement {
    double bytes_per_item; /* in the chunk before; an item is a sample, or a stack without one */
    bool keeps_all_lost;
    size_t items;                 /* so far in this chunk */
    double interval;              /* 0 if every sample is written */
    double least_allocated_bytes; /* of a stack that is written though none of its samples is */
    bool is_wanted[WANTED_STACK_FLAGS]; /* by ids, of which several can share one */
} abridgement;

typedef bool sample_test(void *context, const sample *live);

/* `is_reported` tells the samples that a whole chunk would have. */
void abridgement_plan(abridgement *plan, sample_view *view, uint64_t wanted_size,
                      double allocated_bytes, sample_test *is_reported, void *context);

static inline bool abridgement_is_whole(const abridgement *plan) {
    return plan->least_allocated_bytes == 0;
}

/* Whether the sample is written. If so, this gives it the probability of that. */
bool abridgement_keeps_sample(abridgement *plan, sample_details *details, uint64_t sampled_size,
                              bool is_lost);

/* For one that a chain names. */
void abridgement_want_stack(abridgement *plan, uint64_t stack_id);

/* Call once for each stack, after the samples. */
bool abridgement_keeps_stack(abridgement *plan, const struct viewed_stack *viewed);

void abridgement_note_size(abridgement *plan, uint64_t chunk_size);
