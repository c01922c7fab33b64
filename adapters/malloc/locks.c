/* pthread's mutexes and read-write locks. While nothing watches, a call is one test and a jump.
 * While something does, only a lock that cannot be had at once is timed. */
#include <errno.h>
#include <tenure_probes.h>

#include "adapters/malloc/hooks.h"

typedef const struct timespec *time_limit;

/* libc writes the thread's id into a mutex that it locks, which saves a system call. */
__attribute__((noinline)) static int own_thread_id(void) {
    pthread_mutex_t own = PTHREAD_MUTEX_INITIALIZER;
    NEXT(pthread_mutex_lock)(&own);
    int id = libc_mutex_owner(&own);
    pthread_mutex_unlock(&own);
    return id;
}

/* What a try returns if the call itself should be made, untimed. */
enum { NOT_TRIED = -1 };

/* A trylock costs an atomic write, which glibc spares a process with one thread, and can leave a
 * robust mutex locked for good. Reading the lock word misses only a wait that begins at that
 * instant. */
static inline int try_mutex(pthread_mutex_t *mutex) {
    if (!libc_is_single_threaded() && libc_mutex_is_plain(mutex)) {
        return NEXT(pthread_mutex_trylock)(mutex);
    }
    return libc_mutex_is_held(mutex) && libc_mutex_owner(mutex) != own_thread_id() ? EBUSY
                                                                                   : NOT_TRIED;
}

/* A try would succeed where the call itself refuses its arguments. */
static bool is_valid(clockid_t clock, time_limit limit) {
    return (clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC) &&
           (!limit || (limit->tv_nsec >= 0 && limit->tv_nsec < 1000000000));
}

typedef struct lock_call {
    void *lock;
    clockid_t clock;
    time_limit limit;
} lock_call;

/* `arguments` come from a lock_call named `call`. */
#define DEFINE_LOCK(name, kind, try, parameters, clock, limit, arguments)                       \
    static int wait_in_##name(void *context) {                                                  \
        const lock_call call = *(const lock_call *)context;                                     \
        return NEXT(pthread_##name) arguments;                                                  \
    }                                                                                           \
    __attribute__((noinline)) static int watch_##name(void *lock, clockid_t clock_id,           \
                                                      time_limit until, const void *caller) {   \
        const lock_call call = {lock, clock_id, until};                                         \
        int result =                                                                            \
            tenure_locks_are_watched() && is_valid(clock_id, until) ? try(lock) : NOT_TRIED;    \
        return result == NOT_TRIED ? NEXT(pthread_##name) arguments                             \
               : result == EBUSY   ? timed(lock, clock_id, until, kind, wait_in_##name, caller) \
                                   : result;                                                      \
    }                                                                                           \
    INTERPOSED int pthread_##name parameters {                                                  \
        const lock_call call = {lock, clock, limit};                                            \
        return next.pthread_##name && !tenure_locks_are_watched()                               \
                   ? next.pthread_##name arguments                                              \
                   : watch_##name(lock, clock, limit, CALLER);                                  \
    }

__attribute__((noinline, cold)) static int timed(void *lock, clockid_t clock, time_limit limit,
                                                 const char *kind, int (*wait)(void *),
                                                 const void *caller) {
    return tenure_time_wait(lock, kind, wait, &(lock_call){lock, clock, limit}, caller);
}

#define DEFINE_LOCKS(type, plain, limited, clocked, kind, try)                                    \
    DEFINE_LOCK(plain, kind, try, (type lock), CLOCK_REALTIME, NULL, (call.lock))                 \
    DEFINE_LOCK(limited, kind, try, (type lock, time_limit limit), CLOCK_REALTIME, limit,         \
                (call.lock, call.limit))                                                          \
    DEFINE_LOCK(clocked, kind, try, (type lock, clockid_t clock, time_limit limit), clock, limit, \
                (call.lock, call.clock, call.limit))

DEFINE_LOCKS(pthread_mutex_t *, mutex_lock, mutex_timedlock, mutex_clocklock, "mutex", try_mutex)
DEFINE_LOCKS(pthread_rwlock_t *, rwlock_rdlock, rwlock_timedrdlock, rwlock_clockrdlock, "read lock",
             NEXT(pthread_rwlock_tryrdlock))
DEFINE_LOCKS(pthread_rwlock_t *, rwlock_wrlock, rwlock_timedwrlock, rwlock_clockwrlock,
             "write lock", NEXT(pthread_rwlock_trywrlock))
