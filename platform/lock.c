#include "platform/lock.h"

#include <stdatomic.h>

/* The low bits are the phase. The rest counts releases, which tells a busy lock from a stuck one.
 */
enum { FREE, HELD, AWAITED, GIVEN_UP, PHASE = 3, ONE_RELEASE = 4 };

enum { SPINS = 200, BRIEF_SPINS = 2000 };

static bool change_phase(timed_lock *lock, uint32_t state, uint32_t phase) {
    return atomic_compare_exchange_strong(&lock->state, &state, (state & ~(uint32_t)PHASE) | phase);
}

bool lock_try(timed_lock *lock) {
    uint32_t state = atomic_load_explicit(&lock->state, memory_order_relaxed);
    return (state & PHASE) == FREE && change_phase(lock, state, HELD);
}

bool lock_try_briefly(timed_lock *lock) {
    for (int spin = 0; spin < BRIEF_SPINS; spin++) {
        if (lock_try(lock)) {
            return true;
        }
        arch_pause();
    }
    return false;
}

/* Sleeps while the state stays `awaited`. Counts in slices, so that a process that was stopped or
 * suspended as a whole does not blame the holder for that time. */
static void await_release(timed_lock *lock, uint32_t awaited, int64_t patience_ns) {
    const int64_t slice_ns = patience_ns / 8;
    for (int64_t waited_ns = 0; waited_ns < patience_ns;) {
        int64_t before = os_monotonic_ns();
        os_wait(&lock->state, awaited, slice_ns);
        if (atomic_load(&lock->state) != awaited) {
            return;
        }
        int64_t slept_ns = os_monotonic_ns() - before;
        waited_ns += slept_ns < slice_ns ? slept_ns : slice_ns;
    }
    change_phase(lock, awaited, GIVEN_UP);
}

bool lock_acquire(timed_lock *lock, int64_t patience_ns) {
    for (unsigned attempt = 0; !lock_try(lock); attempt++) {
        uint32_t state = atomic_load_explicit(&lock->state, memory_order_relaxed);
        uint32_t phase = state & PHASE;
        if (phase == GIVEN_UP) {
            return false;
        }
        if (attempt < SPINS) {
            arch_pause();
        } else if (phase == HELD) {
            change_phase(lock, state, AWAITED);
        } else if (phase == AWAITED) {
            await_release(lock, state, patience_ns);
        }
    }
    return true;
}

void lock_release(timed_lock *lock) {
    uint32_t releases = atomic_load_explicit(&lock->state, memory_order_relaxed) & ~(uint32_t)PHASE;
    if ((atomic_exchange(&lock->state, releases + ONE_RELEASE) & PHASE) != HELD) {
        os_wake_all(&lock->state);
    }
}

void lock_hand_over(timed_lock *lock) {
    bool is_awaited = (atomic_load_explicit(&lock->state, memory_order_relaxed) & PHASE) == AWAITED;
    lock_release(lock);
    uint32_t released = lock->state;
    for (int spin = 0; spin < (is_awaited ? BRIEF_SPINS : 2) && lock->state == released; spin++) {
        arch_pause();
    }
}
