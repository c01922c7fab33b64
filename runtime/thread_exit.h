/* Hears of a thread's exit, through a thread-specific key. A checkpoint also finds the exits that
 * are missed here, but only once the kernel has let go of the thread. */
#pragma once

#include <stdbool.h>

/* Call both under the control lock. */
void thread_exit_set_up(void (*on_exiting_thread)(void));
void thread_exit_tear_down(void);

/* Watches the calling thread. May call malloc. */
bool thread_exit_watch(void);

/* The same, if it can be done without malloc. */
void thread_exit_watch_in_hook(void);
