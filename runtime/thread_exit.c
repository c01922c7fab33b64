#include "runtime/thread_exit.h"

#include <stdatomic.h>
#include <tenure_host.h>

#include "core/recorder.h"
#include "sampler/amend.h"

static pthread_key_t key;
static _Atomic bool has_key;
static void (*_Atomic listener)(void);

static void on_thread_exit(void *unused) {
    (void)unused;
    this_thread.is_exiting = true;
    if (this_thread.epoch == recorder.epoch && !tenure_is_silenced() && !recorder.is_detached &&
        enter_hook()) {
        sampler_note_thread_exit(this_thread.id);
        leave_hook();
    }
    atomic_load (&listener)(); /* GCC would call it by a plain load */
}

void thread_exit_set_up(void (*on_exiting_thread)(void)) {
    assert(lock_is_held(LOCK_CONTROL));
    listener = on_exiting_thread;
    has_key = has_key || pthread_key_create(&key, on_thread_exit) == 0;
}

void thread_exit_tear_down(void) {
    assert(lock_is_held(LOCK_CONTROL));
    if (has_key) {
        has_key = false;
        pthread_key_delete(key);
    }
}

bool thread_exit_watch(void) {
    if (!this_thread.is_watched && has_key) {
        this_thread.is_watched = pthread_setspecific(key, &this_thread) == 0;
    }
    return this_thread.is_watched && !this_thread.is_exiting;
}

void thread_exit_watch_in_hook(void) {
    if (has_key && key < LIBC_KEYS_WITHOUT_MALLOC) {
        thread_exit_watch();
    }
}
