/* What only the host can know about its threads, taken just before the clone is made. */
#pragma once

#include "base/arena.h"
#include "platform/os.h"

typedef struct counted_thread {
    uintptr_t os_id;
    uintptr_t stack_pointer; /* 0 unless it waits in the kernel */
    uintptr_t arguments[6];  /* of the call that it waits in */
    char name[OS_THREAD_NAME_MAX];
} counted_thread;

typedef struct thread_census {
    arena memory;
    arena_array threads; /* of counted_thread, by id */

    /* The caller sets these. */
    int own_id;
    uintptr_t stack_pointer; /* below the host's frames and saved registers on this thread */
    bool is_exiting;
} thread_census;

/* A thread that it misses counts as running. */
void census_take(thread_census *census);
void census_free(thread_census *census);

/* NULL if it was missed. */
const counted_thread *census_find(const thread_census *census, int os_id);
