/* The threads that a chunk can name: those running, and those that exited but still have samples.
 */
#pragma once

#include "checkpoint/sorted_set.h"
#include "sampler/sampler.h"
#include "writer/chunk_writer.h"

typedef struct thread_roster {
    sorted_set running; /* made anew for each chunk */
    sorted_set exited;
} thread_roster;

void thread_roster_init(thread_roster *roster, arena *memory);

/* Takes the threads that have exited out of the sampler, so that no new sample can refer to them.
 * False if the sampler could not be locked. */
bool thread_roster_update(thread_roster *roster, sampler *source, int64_t time_ns);

/* Notes that this chunk needs the thread, and returns its key, or 0. */
uint64_t thread_roster_use(thread_roster *roster, uint32_t thread_id);

/* Call once every live sample has used its thread. Sheds the exited ones that none has. */
void thread_roster_write(thread_roster *roster, chunk_writer *writer, uint64_t time);
