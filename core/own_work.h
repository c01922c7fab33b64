/* Brackets the calls that are not hooks. Inside, the thread cannot be cancelled, what it allocates
 * is not sampled, and it holds a lock; afterwards errno is as it was. */
#pragma once

#include <pthread.h>

#include "platform/lock.h"

typedef struct own_work {
    timed_lock *lock;
    int saved_errno;
    int cancel_state;
} own_work;

/* False if the thread is inside tenure already, or the lock's holder is stuck. */
bool own_work_begin(own_work *work, timed_lock *lock, lock_rank rank);
void own_work_end(const own_work *work);

bool start_thread_without_signals(pthread_t *thread, void *(*body)(void *), void *argument);
