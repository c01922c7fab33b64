/* A lock that no thread waits for without end. Its holder can be frozen by a collector's signal,
 * or be missing from a child, and the host must run on even then. All zero is unlocked. */
#pragma once

#include <assert.h>

#include "platform/os.h"

typedef struct timed_lock {
    _Atomic uint32_t state;
} timed_lock;

/* A thread may wait only for a lock of a higher rank than all that it holds. */
typedef enum lock_rank {
    LOCK_RULE_LEARNING, /* only a fork waits for it, and runs the host's handlers under it */
    LOCK_WAIT_FLUSH,    /* the host's callback runs under it */
    LOCK_PROFILER_LIST,
    LOCK_CONTROL,
    LOCK_ROTATION, /* this and the two before are held while files are written or threads joined */
    LOCK_PROFILER,
    LOCK_UNWRITTEN_USAGE,
    LOCK_SAMPLER,
    LOCK_LAST_ERROR,
    LOCK_RANKS,
} lock_rank;

/* For locks that are held for microseconds, and for those that are held while files are written. */
#define SHORT_TIMEOUT_NS (500 * NS_PER_MS)
#define LONG_TIMEOUT_NS (5 * NS_PER_S)

bool lock_try(timed_lock *lock, lock_rank rank);

/* False if one holder kept the lock beyond the timeout for its rank. Until that holder lets go,
 * further attempts fail at once. */
bool lock_acquire(timed_lock *lock, lock_rank rank);

/* Takes and releases it. A signal handler can so test a lock that its own thread may hold. */
bool lock_is_free_within(timed_lock *lock, int64_t timeout_ns);

/* By the calling thread. It exists only for assertions. */
bool lock_is_held(lock_rank rank);

/* Spins for some tens of microseconds at most, and never sleeps. */
bool lock_try_briefly(timed_lock *lock, lock_rank rank);

void lock_release(timed_lock *lock);

/* Releases it and gives a waiter time to take it, for a holder that wants it again at once. */
void lock_hand_over(timed_lock *lock);
