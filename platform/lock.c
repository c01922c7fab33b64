#include "platform/lock.h"

#include <stdatomic.h>

/* The low bits are the phase. The rest counts releases, to tell a busy lock from a stuck one. */
enum { FREE, HELD, AWAITED, GIVEN_UP, PHASE = 3, ONE_RELEASE = 4 };

enum { SPINS = 200, BRIEF_SPINS = 2000 };

#ifndef NDEBUG
static __thread const timed_lock *volatile held[LOCK_RANKS]
    __attribute__((tls_model("initial-exec")));

bool lock_is_held(lock_rank rank) {
    return held[rank] != NULL;
}

static bool holds_none_from(lock_rank rank) {
    return rank == LOCK_RANKS || (!held[rank] && holds_none_from(rank + 1));
}

static bool note_if_taken(bool is_taken, const timed_lock *lock, lock_rank rank) {
    if (is_taken) {
        held[rank] = lock;
    }
    return is_taken;
}

static void note_release(const timed_lock *lock) {
    lock_rank rank = 0;
    while (rank < LOCK_RANKS && held[rank] != lock) {
        rank++;
    }
    assert(rank < LOCK_RANKS);
    held[rank] = NULL;
}
#else
#define note_if_taken(is_taken, lock, rank) ((void)(rank), is_taken)
#define note_release(lock) (void)0
#endif

static bool change_phase(timed_lock *lock, uint32_t state, uint32_t phase) {
    return atomic_compare_exchange_strong(&lock->state, &state, (state & ~(uint32_t)PHASE) | phase);
}

static bool take_if_free(timed_lock *lock) {
    uint32_t state = atomic_load_explicit(&lock->state, memory_order_relaxed);
    return (state & PHASE) == FREE && change_phase(lock, state, HELD);
}

bool lock_try(timed_lock *lock, lock_rank rank) {
    return note_if_taken(take_if_free(lock), lock, rank);
}

bool lock_try_briefly(timed_lock *lock, lock_rank rank) {
    for (int spin = 0; spin < BRIEF_SPINS; spin++) {
        if (lock_try(lock, rank)) {
            return true;
        }
        arch_pause();
    }
    return false;
}

/* Sleeps while the state stays `awaited`. Counts in slices, so that a process that was stopped or
 * suspended as a whole does not blame the holder for that time. */
static void await_release(timed_lock *lock, uint32_t awaited, int64_t timeout_ns) {
    const int64_t slice_ns = timeout_ns / 8;
    for (int64_t waited_ns = 0; waited_ns < timeout_ns;) {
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

static bool take(timed_lock *lock, int64_t timeout_ns) {
    for (unsigned attempt = 0; !take_if_free(lock); attempt++) {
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
            await_release(lock, state, timeout_ns);
        }
    }
    return true;
}

static void release(timed_lock *lock) {
    uint32_t releases = atomic_load_explicit(&lock->state, memory_order_relaxed) & ~(uint32_t)PHASE;
    if ((atomic_exchange(&lock->state, releases + ONE_RELEASE) & PHASE) != HELD) {
        os_wake_all(&lock->state);
    }
}

bool lock_acquire(timed_lock *lock, lock_rank rank) {
    assert(holds_none_from(rank) || rank == LOCK_RULE_LEARNING); /* a signal handler may fork */
    bool is_held_long = rank >= LOCK_PROFILER_LIST && rank <= LOCK_ROTATION;
    return note_if_taken(take(lock, is_held_long ? LONG_TIMEOUT_NS : SHORT_TIMEOUT_NS), lock, rank);
}

void lock_release(timed_lock *lock) {
    note_release(lock);
    release(lock);
}

bool lock_is_free_within(timed_lock *lock, int64_t timeout_ns) {
    bool is_free = take(lock, timeout_ns);
    if (is_free) {
        release(lock);
    }
    return is_free;
}

void lock_hand_over(timed_lock *lock) {
    bool is_awaited = (atomic_load_explicit(&lock->state, memory_order_relaxed) & PHASE) == AWAITED;
    lock_release(lock);
    uint32_t released = lock->state;
    for (int spin = 0; spin < (is_awaited ? BRIEF_SPINS : 2) && lock->state == released; spin++) {
        arch_pause();
    }
}
