/* A fork waits only for libunwind's lock. Any other could deadlock with the locks that the host's
 * own fork handlers take, so the child discards all state instead. */
#pragma once

#include <stdint.h>

/* The child's steps, in order. All but the first run under the control lock, and only if it is safe
 * to discard tenure's state. */
typedef enum fork_step { FORK_HALT, FORK_LOCKS, FORK_USAGE, FORK_RECORDING, FORK_STEPS } fork_step;

void follow_forks(fork_step step, void (*in_child)(void));

extern _Atomic uint64_t fork_count;
