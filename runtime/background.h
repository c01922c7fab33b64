/* The thread that rotates for a host that has threads of its own.
 *
 * It must never be the process's last thread: glibc would run the exit handlers on it, without the
 * host's descriptors. So it has an owner, the host's thread that started it, and ends before that
 * one does. Hooks then rotate, until some thread starts it again. */
#pragma once

#include <stdbool.h>

void background_wake(void);
void background_note_thread_exit(void);

/* Call these under the control lock. */
void background_start_if_wanted(bool host_has_threads);
void background_stop(void);
void background_forget_after_fork(void);
