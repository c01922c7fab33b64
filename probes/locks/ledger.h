/* Moves the waits for locks from their table into the sampler's stacks, and into the chunk. */
#pragma once

#include "probes/locks/wait_table.h"
#include "writer/chunk_writer.h"

/* All zero at the start of a recording. */
typedef struct wait_ledger {
    wait_losses losses;
    uint64_t long_waits; /* that were written */
} wait_ledger;

typedef struct wait_source {
    wait_table *table; /* NULL if locks have not been profiled */
    const module_notes *modules;
    int64_t recording_start_ns; /* on the monotonic clock */
} wait_source;

/* Flushes the table into the totals, and writes the long waits. Call before the view is opened,
 * so that the stacks and their modules are not too new for it. */
void wait_ledger_update(wait_ledger *ledger, const wait_source *waits, chunk_writer *writer);

/* Call after the stacks are written. The waits of those that were evicted count as dropped. */
void wait_ledger_write(const wait_ledger *ledger, chunk_writer *writer, uint64_t time);
