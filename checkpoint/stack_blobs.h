/* A stack is serialized once, into a blob that all its samples share and that each chunk copies.
 *
 * The blob lives while samples count on it. After that it stays for the sake of its allocation
 * totals, as long as it is among the heaviest such stacks and all its modules are loaded. */
#pragma once

#include "checkpoint/function_table.h"

enum { MAX_IDLE_STACKS = 1024, MAX_UNLOADED_WAITING_STACKS = 64 };

typedef struct stack_blobs {
    arena *memory;
    function_table functions;
    uint64_t serialized;  /* blobs made so far */
    uint64_t lost;        /* times that there was no memory for one */
    wait_sums shed_waits; /* of stacks in plug-ins, which can come and go without end */
    size_t shed_waiting_stacks;
} stack_blobs;

/* Call once each live sample has been counted in its stack; this zeroes the counts. Writes the
 * stacks that stay, and sheds the others. False if the sampler could not be locked. */
bool stack_blobs_write(stack_blobs *blobs, sampler *source, const module_roster *modules,
                       chunk_writer *writer, int64_t time_ns);
