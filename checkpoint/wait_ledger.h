/* The running totals of the waits for locks. They are kept in the sampler's stacks, which so get
 * their blobs and names as any others do. */
#pragma once

#include "checkpoint/stack_blobs.h"
#include "probes/locks/wait_table.h"

enum { MAX_WAITING_STACKS = 2048 };

/* All zero at the start of a recording. */
typedef struct wait_ledger {
    wait_losses losses;
    uint64_t long_waits; /* that were written */
    size_t stack_count;
} wait_ledger;

typedef struct wait_source {
    wait_table *table; /* NULL if locks have not been profiled */
    const module_notes *modules;
    int64_t recording_start_ns; /* on the monotonic clock */
} wait_source;

/* Flushes the table into the totals, and writes the long waits. Call before the checkpoint draws
 * its line, so that the stacks and their modules are not too new for it. */
void wait_ledger_update(wait_ledger *ledger, const wait_source *waits, sampler *source,
                        chunk_writer *writer);

/* Call after the stacks are written. The waits of those that were shed count as dropped. */
void wait_ledger_write(wait_ledger *ledger, stack_blobs *blobs, chunk_writer *writer,
                       uint64_t time);
