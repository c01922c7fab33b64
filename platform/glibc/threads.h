/* Where each thread keeps its stack and its thread-local data. */
#pragma once

#include "holders/clone/scratch.h"

typedef struct glibc_thread {
    int os_id;           /* 0 once it has exited */
    address_range stack; /* empty for the main thread, whose stack the kernel made */
    bool is_cached;      /* its stack awaits another thread */
    address_range locals;
    address_range module_locals; /* pointers to those of modules that were loaded later */
    address_range descriptor;    /* what is still in use of it */
    address_range whole;         /* all three, and the guard */
} glibc_thread;

typedef SCRATCH_LIST(glibc_thread) glibc_threads;

/* Call in the host, where it is safe to call dlsym. */
void glibc_threads_prepare(void);

/* Call in the clone. Lists the threads that run, await a join, or have left their stack in glibc's
 * cache. The one with the pthread_t `ignored` counts as exited. False if it cannot. */
bool glibc_threads_list(glibc_threads *threads, uintptr_t ignored);

/* The main thread's frames lie below this, and its arguments and environment above. */
uintptr_t glibc_main_frames_end(void);

/* If the thread is inside exit(), where the registers of that function's caller are saved. Beneath
 * them lie only the C library's frames, with stale words in their gaps. Otherwise `stack.start`. */
uintptr_t glibc_start_of_frames_before_exit(address_range stack);
