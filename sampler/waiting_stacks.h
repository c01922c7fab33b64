/* The sampler also keeps the stacks that have waited for locks, so that a chunk names and writes
 * them as it does any others. Only the thread that has the view may call these. */
#pragma once

#include "stacks/stack_table.h"

/* Keeps the stack for this chunk at least. NULL if it cannot be kept. */
stack *sampler_add_waits(const char *kind, const short_stack *frames, const module_notes *notes,
                         wait_sums sums);

void sampler_add_waiter(stack *waiting, const thread_facts *thread, wait_sums sums);

/* A key for a thread that is in no roster, or 0. */
uint32_t sampler_take_thread_key(void);

/* Those of the stacks in plug-ins that have been evicted, since plug-ins can come and go for ever.
 */
wait_sums sampler_evicted_waits(void);
