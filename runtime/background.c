#include "runtime/background.h"

#include <stdatomic.h>
#include <tenure_host.h>

#include "core/own_work.h"
#include "core/seccomp.h"
#include "runtime/rotation.h"
#include "runtime/thread_exit.h"

enum { SLEEP, WAKE, QUIT };
enum { RETRY_NS = 10 * NS_PER_MS };

static struct {
    _Atomic uint32_t order;
    _Atomic int os_id;
    const thread_state *_Atomic owner;
    unsigned pauses;
    bool resumes; /* when the pauses are over */
} background;

static void *rotate_until_told(void *unused) {
    this_thread.activity = IN_OWN_WORK;
    background.os_id = os_thread_id();
    os_name_thread("tenure");
    process_leave_descriptor_table(!host_has_installed_filter());
    for (;;) {
        uint32_t order = WAKE;
        if (!atomic_compare_exchange_strong(&background.order, &order, SLEEP) && order == QUIT) {
            return unused;
        }
        rotate_if_due(recorder_age_ns());
        int64_t sleep_ns = rotation.schedule.due_ns - recorder_age_ns();
        bool is_overdue = sleep_ns <= 0; /* another thread is rotating, or the process is ending */
        sleep_ns = is_overdue ? RETRY_NS : sleep_ns;
        os_wait(&background.order, SLEEP,
                sleep_ns < REQUEST_CHECK_NS ? sleep_ns : REQUEST_CHECK_NS);
    }
}

void background_wake(void) {
    uint32_t order = SLEEP;
    if (atomic_compare_exchange_strong(&background.order, &order, WAKE)) {
        os_wake_all(&background.order);
    }
}

static void start(void) {
    assert(lock_is_held(LOCK_CONTROL));
    if (recorder.background_thread || background.pauses > 0 || !is_recording_this_process() ||
        seccomp_filters_by_effect[FILTER_ALLOWS_RECORDING] > 0 || !thread_exit_watch()) {
        return;
    }
    process_inspect_sandbox(); /* the new thread would take one of the host's descriptors for it */
    background.order = SLEEP;
    background.owner = &this_thread;
    pthread_t thread;
    recorder.background_thread =
        start_thread_without_signals(&thread, rotate_until_told, NULL) ? thread : 0;
}

void background_start_if_wanted(bool host_has_threads) {
    tenure_background mode = recorder.settings.options.background;
    if (recorder.hooks_rotate && (mode == TENURE_BACKGROUND_ALWAYS ||
                                  (mode == TENURE_BACKGROUND_AUTO && host_has_threads))) {
        start();
    }
}

void background_stop(void) {
    assert(lock_is_held(LOCK_CONTROL));
    if (recorder.background_thread) {
        background.order = QUIT;
        os_wake_all(&background.order);
        pthread_join(recorder.background_thread, NULL);
        recorder.background_thread = 0;
    }
}

void background_forget_after_fork(void) {
    recorder.background_thread = 0;
    background.pauses = 0;
}

/* Runs `action` under the control lock, provided that this process is being recorded. */
static void in_control(void (*action)(void)) {
    own_work work;
    if (is_recording_this_process() && own_work_begin(&work, &recorder.control, LOCK_CONTROL)) {
        action();
        own_work_end(&work);
    }
}

static void stop_if_owned_by_this_thread(void) {
    if (background.owner == &this_thread) {
        background_stop();
    }
}

void background_note_thread_exit(void) {
    if (background.owner == &this_thread) {
        in_control(stop_if_owned_by_this_thread);
    }
}

static void start_for_threads(void) {
    background_start_if_wanted(true);
}

void tenure_thread_created(void) {
    if (!recorder.background_thread) {
        in_control(start_for_threads);
    }
}

static void pause_thread(void) {
    if (background.pauses++ == 0) {
        background.resumes = recorder.background_thread != 0;
        background_stop();
        /* The kernel counts a thread for a moment after it can be joined. */
        int64_t deadline_ns = os_monotonic_ns() + SHORT_TIMEOUT_NS;
        while (background.resumes && os_thread_exists(background.os_id) &&
               os_monotonic_ns() < deadline_ns) {
            os_yield();
        }
    }
}

static void resume_thread(void) {
    if (background.pauses > 0 && --background.pauses == 0 && background.resumes) {
        start();
    }
}

void tenure_background_pause(void) {
    in_control(pause_thread);
}

void tenure_background_resume(void) {
    in_control(resume_thread);
}
