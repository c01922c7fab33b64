/* Writes all that is live into a chunk that stands alone, and keeps between chunks what need not be
 * worked out again. Samplers run on meanwhile: their lock is taken for short steps only. One thread
 * at a time may use a checkpointer. */
#pragma once

#include "checkpoint/stack_blobs.h"
#include "checkpoint/thread_roster.h"

typedef struct checkpointer {
    arena memory;
    thread_roster threads;
    module_roster modules;
    stack_blobs blobs;
} checkpointer;

/* What the sampler does not know. */
typedef struct checkpoint_facts {
    int64_t now_ns;
    process_record process;
    process_end end;
    uint64_t failed_chunks;
    const char *(*heap_name)(uint16_t heap_id); /* NULL past the last heap */
} checkpoint_facts;

/* Starts afresh. Whoever resets one of a sampler and its checkpointer must reset the other. */
void checkpointer_reset(checkpointer *self, size_t memory_limit);

/* Samples born after `summary->time` wait for the next chunk. False if the sampler could not be
 * locked. */
bool checkpoint_write(checkpointer *self, sampler *source, const checkpoint_facts *facts,
                      chunk_writer *writer, snapshot_record *summary);
