#include "core/fork.h"

#include <tenure_host.h>

#include "core/own_work.h"
#include "core/recorder.h"

static void (*_Atomic steps[FORK_STEPS])(void);
static const thread_state *_Atomic forking_thread;
_Atomic uint64_t fork_count;

static void before_fork(void) {
    fork_count++;
    if (lock_acquire(&recorder.rules.learning, LOCK_RULE_LEARNING)) {
        forking_thread = &this_thread;
    }
}

static void after_fork_in_parent(void) {
    if (forking_thread == &this_thread) {
        forking_thread = NULL;
        lock_release(&recorder.rules.learning);
    }
}

static void run_steps(fork_step first, fork_step end) {
    for (fork_step step = first; step < end; step++) {
        if (steps[step]) {
            atomic_load (&steps[step])();
        }
    }
}

static void after_fork_in_child(void) {
    run_steps(FORK_HALT, FORK_LOCKS);
    after_fork_in_parent();
    /* If a signal handler forked, the call that it interrupted still needs the state. */
    if (this_thread.activity != IN_HOST || tenure_is_silenced() || recorder.is_detached) {
        return;
    }
    own_work work;
    recorder.control = (timed_lock){0};
    if (own_work_begin(&work, &recorder.control, LOCK_CONTROL)) {
        run_steps(FORK_LOCKS, FORK_STEPS);
        own_work_end(&work);
    }
}

void follow_forks(fork_step step, void (*in_child)(void)) {
    static _Atomic bool follows_forks;
    steps[step] = in_child;
    if (!atomic_exchange(&follows_forks, true)) {
        follows_forks = pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) == 0;
    }
}
