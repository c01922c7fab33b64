/* One heap whose objects are sampled. */
#pragma once

#include <tenure_paths.h>

enum { MAX_HEAPS = 1024, MAX_YOUNG_COLLECTIONS = 15 };

/* A sweep that is under way. */
typedef struct sweep_plan {
    _Atomic size_t next_block;
    size_t end_block;
    size_t workers;
    uint64_t after_serial, last_serial; /* it visits the samples between these */
} sweep_plan;

struct tenure_heap {
    /* Not 0 while sweeps have moved samples that the index and the filter do not know of. It comes
     * first, since the inline free reads it. */
    _Atomic uint32_t unindexed_moves;
    _Atomic uint32_t moves; /* changes whenever a collection may have moved objects */
    uint16_t id;
    _Atomic bool is_open;
    _Atomic bool has_own_policy;
    _Atomic bool is_mapped;        /* its samples are mappings or stacks */
    _Atomic bool lies_in_mappings; /* of the heap "mmap" */
    char name[64];
    tenure_heap_options options;
    tenure_tracer tracer;                /* all zero if it has none */
    const char *_Atomic search_obstacle; /* why it has none, if its owner has said */
    _Atomic bool has_costly_gaps;
    const tenure_heap *_Atomic lender; /* of its frames, if one was named for this heap */
    _Atomic enum { HEAP_IN_USE, HEAP_ENDED, HEAP_ENDED_UNSEARCHED } ending;
    _Atomic uint64_t used_bytes, committed_bytes;
    _Atomic double allocated_bytes; /* in this recording */

    _Atomic uint32_t collections_begun, collections_finished;
    uint32_t collections_at_last_sample;
    uint64_t serial_at_collection[MAX_YOUNG_COLLECTIONS + 1]; /* a ring, by collection */
    sweep_plan sweep;
};

/* NULL past the last heap. */
tenure_heap *heap_with_id(int id);

static inline bool is_usable(const tenure_heap *heap) {
    return heap && heap->is_open;
}

static inline bool reports_only_survivors(const tenure_heap *heap) {
    return heap->options.collected && !heap->options.reports_all;
}

tenure_status heap_close(tenure_heap *heap);
bool heap_has_samples(const tenure_heap *heap);
