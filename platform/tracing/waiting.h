/* The system calls in which a thread may be stopped, and then call the loader and malloc. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { NO_CALL = -1 };

typedef struct waiting_call {
    long number;
    bool is_waiting; /* else the call is over */
    uintptr_t arguments[4];
    uintptr_t sp, pc; /* only from /proc */
} waiting_call;

/* Without disturbing the thread. NO_CALL if it runs. */
waiting_call call_in_progress(int tid);

/* Whether libc holds no lock of the allocator's around it, and an interruption loses nothing. */
bool call_is_safe_point(const waiting_call *call);

/* Whether the call has done nothing when it fails with EINTR. */
bool call_may_begin_again(long number);
