/* The file in a process's folder that shows it to be running, also to those who cannot see it in
 * /proc. The process locks the file and keeps it mapped. The lock then outlasts the descriptor, and
 * goes with an exit, a kill or an exec.
 *
 * On overlayfs a mapping keeps no lock. There the file holds a lease, which each chunk renews. */
#pragma once

#include <stdint.h>

typedef enum mark_state { MARK_ABSENT, MARK_NOT_HELD, MARK_HELD } mark_state;

/* `folder` is a descriptor. Returns the mapping that holds the mark, or NULL if it is leased. */
void *running_mark_take(int folder, int64_t lease_ns);

/* A lease counts only from another PID namespace: within one, /proc knows better. */
mark_state running_mark_in(const char *folder);
