/* Writes a view of the samples into a chunk that stands alone, and keeps between chunks what need
 * not be worked out again. One thread at a time may use a checkpointer. */
#pragma once

#include "checkpoint/chain_writer.h"
#include "checkpoint/residence.h"
#include "checkpoint/stack_blobs.h"
#include "probes/locks/profiler.h"
#include "probes/usage/profiler.h"

/* A heap as it was when the checkpoint began, and what its samples add up to. */
typedef struct heap_view {
    heap_total_record total;
    bool reports_all, lies_in_mappings;
    double live_bytes, untested_bytes, reserved_bytes;
} heap_view;

typedef struct checkpointer {
    arena memory;
    sample_view view;
    stack_blobs blobs;
    arena_array heaps; /* of heap_view, by id */
    wait_counts waits;
    usage_meter meter;
    abridgement abridged;
    double lost_bytes;   /* in the latest chunk */
    chain_writer chains; /* this and the next are for the chunk being written */
    residence_tally residence;
} checkpointer;

/* What only the rotation knows. */
typedef struct checkpoint_facts {
    process_record process;
    process_end end;
    bool is_in_exit;
    uint64_t written_chunks, failed_chunks;
    uint64_t wanted_size;
    bool keeps_all_lost;                /* samples, whatever the size: a gate will measure them */
    uint64_t inherited_bytes;           /* that were live at the fork */
    uint64_t older_bytes, malloc_bytes; /* as in a residence_record */
    const holder_search *search;        /* one that has just ended, or NULL */
} checkpoint_facts;

/* Call whenever the sampler is opened, since a checkpointer points into the sampler's tables. */
void checkpointer_reset(checkpointer *self, size_t memory_limit);

/* Samples born after `summary->time` wait for the next chunk. False if the sampler could not be
 * locked. */
bool checkpoint_write(checkpointer *self, const checkpoint_facts *facts, chunk_writer *writer,
                      snapshot_record *summary);
