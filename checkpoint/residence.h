/* Where the resident memory is, from the samples and the kernel's page tables. */
#pragma once

#include "format/records.h"
#include "platform/memory_limit.h"
#include "platform/process.h"
#include "probes/memory_map.h"
#include "sampler/view.h"

/* Sums of weights, of resident bytes. */
typedef struct residence_sums {
    double live;
    double live_elsewhere; /* not in an allocator's memory that is measured: in blocks of its own */
    double arenas, backing, stacks;
    double mappings[2]; /* private and shared, like the next */
    double scales[2];   /* that scale them down to what the kernel counts */
} residence_sums;

/* Large samples are measured in turn, as time allows. The others keep their last figures. */
typedef struct residence_tally {
    memory_map map;
    arena_array measurements; /* by slot */
    size_t next_slot;         /* whose turn it is */
    size_t first_in_turn;
    int64_t begun_ns;
    int64_t deadline_ns; /* in the thread's CPU time */
    group_memory group;
    unsigned checkpoints;
    process_memory memory;
    residence_sums sums;
} residence_tally;

void residence_init(residence_tally *tally, arena *memory);

/* Measures all that is not objects. The allocator's arenas count only if `sees_whole_process`. */
void residence_begin(residence_tally *tally, sample_view *view, bool sees_whole_process);

/* For a sample that is reported, and whose heap is not carved from another. */
void residence_add_object(residence_tally *tally, const sample_copy *live,
                          bool heap_lies_in_mappings);

/* Of a mapping or a stack. */
uint64_t resident_bytes_of(const residence_tally *tally, const sample_copy *live);

residence_record residence_end(const residence_tally *tally, bool sees_whole_process);
