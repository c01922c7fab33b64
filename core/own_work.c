#include "core/own_work.h"

#include <errno.h>
#include <signal.h>

#include "core/recorder.h"

bool own_work_begin(own_work *work, timed_lock *lock, lock_rank rank) {
    if (this_thread.activity != IN_HOST) {
        return false;
    }
    this_thread.activity = IN_OWN_WORK;
    if (!lock_acquire(lock, rank)) {
        this_thread.activity = IN_HOST;
        return false;
    }
    work->lock = lock;
    work->saved_errno = errno;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &work->cancel_state);
    return true;
}

void own_work_end(const own_work *work) {
    lock_release(work->lock);
    this_thread.activity = IN_HOST;
    errno = work->saved_errno;
    pthread_setcancelstate(work->cancel_state, NULL);
}

bool start_thread_without_signals(pthread_t *thread, void *(*body)(void *), void *argument) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool has_started = pthread_create(thread, NULL, body, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return has_started;
}
