/* The lock profiler's place in a recording. */
#pragma once

#include <tenure.h>

#include "probes/locks/wait_table.h"
#include "writer/chunk_writer.h"

/* Call under the control lock, and with NULL when the recording ends. */
void locks_follow_recording(const tenure_options *options);

/* The chunks and the host have a table each, since a flush empties it. */
typedef struct lock_tables {
    module_notes modules;
    wait_table for_chunks, for_host;
} lock_tables;

lock_tables *locks_recorded(void); /* NULL if this recording has not profiled locks */

/* Moves the waits into the sampler's stacks, writes the long ones, and adds to `counts`. Call it
 * before the view is opened, so that the stacks and their modules are not too new for that. */
void locks_flush(lock_tables *tables, wait_counts *counts, chunk_writer *writer);

/* The waits of stacks that the sampler has evicted count as dropped. */
void locks_write_counts(const wait_counts *counts, wait_sums evicted, chunk_writer *writer,
                        uint64_t time);
