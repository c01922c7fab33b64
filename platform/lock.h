/* A lock that no thread waits for without end. Its holder can be frozen by a collector's signal,
 * or be missing from a child, and the host must run on even then. All zero is unlocked. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "platform/os.h"

typedef struct timed_lock {
    _Atomic uint32_t state;
} timed_lock;

/* For locks that are held for microseconds, and for those that are held while files are written. */
#define SHORT_PATIENCE_NS (500 * NS_PER_MS)
#define LONG_PATIENCE_NS (5 * NS_PER_S)

bool lock_try(timed_lock *lock);

/* False if one holder kept the lock for all of `patience_ns`. Until that holder lets go, further
 * attempts fail at once. */
bool lock_acquire(timed_lock *lock, int64_t patience_ns);

/* Spins for some tens of microseconds at most, and never sleeps. */
bool lock_try_briefly(timed_lock *lock);

void lock_release(timed_lock *lock);

/* Releases it, and leaves a waiter the time to take it, for a holder that wants it again at once.
 */
void lock_hand_over(timed_lock *lock);
