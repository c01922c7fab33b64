/* pthread's mutexes and read-write locks. While nothing watches, a call is one test and a jump.
 * While something does, only a lock that cannot be had at once is timed. */
#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/single_threaded.h>
#include <tenure_probes.h>

#include "adapters/malloc/interpose.h"

typedef const struct timespec *time_limit;

/* clang-format off */
#define FORWARDED(X) \
    X(mutex_lock) X(mutex_trylock) X(mutex_timedlock) X(mutex_clocklock) \
    X(rwlock_rdlock) X(rwlock_tryrdlock) X(rwlock_timedrdlock) X(rwlock_clockrdlock) \
    X(rwlock_wrlock) X(rwlock_trywrlock) X(rwlock_timedwrlock) X(rwlock_clockwrlock)
/* clang-format on */

#define DECLARE(name) __typeof__(pthread_##name) *name;
static struct { FORWARDED(DECLARE) } next;

void find_next_locks(void) {
#define FIND(name) FIND_NEXT(next.name, "pthread_" #name);
    FORWARDED(FIND)
}

#define NEXT(name) NEXT_FOUND_BY(find_next_locks, name)

/* glibc writes its id into a mutex that it locks, which is quicker than asking the kernel. */
__attribute__((noinline)) static int own_thread_id(void) {
    pthread_mutex_t own = PTHREAD_MUTEX_INITIALIZER;
    NEXT(mutex_lock)(&own);
    int id = own.__data.__owner;
    pthread_mutex_unlock(&own);
    return id;
}

/* What a try returns if the call itself should be made, untimed. */
enum { NOT_TRIED = -1 };

/* Trying costs an atomic write, which glibc spares a process with one thread, and can leave a
 * robust mutex locked for good. A glance at the word misses only a wait that begins at that
 * instant. */
static inline int try_mutex(pthread_mutex_t *mutex) {
    enum { ROBUST_OR_WITH_PRIORITY = 0x70, WITH_CEILING = 0x40 };
    if (!__libc_single_threaded && !(mutex->__data.__kind & ROBUST_OR_WITH_PRIORITY)) {
        return NEXT(mutex_trylock)(mutex);
    }
    int held_bits = mutex->__data.__kind & WITH_CEILING ? 3 : FUTEX_TID_MASK;
    bool is_held = __atomic_load_n(&mutex->__data.__lock, __ATOMIC_RELAXED) & held_bits;
    bool is_own = is_held && mutex->__data.__owner == own_thread_id();
    return is_held && !is_own ? EBUSY : NOT_TRIED;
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
        return NEXT(name) arguments;                                                            \
    }                                                                                           \
    __attribute__((noinline)) static int watch_##name(void *lock, clockid_t clock_id,           \
                                                      time_limit until, const void *caller) {   \
        const lock_call call = {lock, clock_id, until};                                         \
        int result =                                                                            \
            tenure_locks_are_watched() && is_valid(clock_id, until) ? try(lock) : NOT_TRIED;    \
        return result == NOT_TRIED ? NEXT(name) arguments                                       \
               : result == EBUSY   ? timed(lock, clock_id, until, kind, wait_in_##name, caller) \
                                   : result;                                                      \
    }                                                                                           \
    INTERPOSED int pthread_##name parameters {                                                  \
        const lock_call call = {lock, clock, limit};                                            \
        return next.name && !tenure_locks_are_watched()                                         \
                   ? next.name arguments                                                        \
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
             NEXT(rwlock_tryrdlock))
DEFINE_LOCKS(pthread_rwlock_t *, rwlock_wrlock, rwlock_timedwrlock, rwlock_clockwrlock,
             "write lock", NEXT(rwlock_trywrlock))
