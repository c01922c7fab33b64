/* What only the host can know about its threads, taken just before the clone is made. */
#pragma once

#include "base/arena.h"
#include "platform/os.h"

typedef struct seen_thread {
    uintptr_t os_id;
    uintptr_t stack_pointer; /* 0 unless it waits in the kernel */
    uintptr_t arguments[6];  /* of the call that it waits in */
    char name[OS_THREAD_NAME_MAX];
} seen_thread;

typedef struct thread_snapshot {
    arena memory;
    arena_array threads; /* of seen_thread, by id */

    /* The caller sets these. */
    int own_id;
    uintptr_t stack_pointer; /* below the host's frames and saved registers on this thread */
    bool is_exiting;
} thread_snapshot;

/* A thread that it misses counts as running. */
void thread_snapshot_take(thread_snapshot *snapshot);
void thread_snapshot_free(thread_snapshot *snapshot);

/* NULL if it was missed. */
const seen_thread *thread_snapshot_find(const thread_snapshot *snapshot, int os_id);
