/* What the runtime, the probes and the search share: the recording's phase and options, and each
 * thread's state. */
#pragma once

#include "options/settings.h"
#include "sampler/countdown.h"
#include "stacks/language_stack.h"

typedef enum recorder_phase {
    PHASE_OFF,
    PHASE_EARLY, /* sampling, but with no options, unwinder or folder yet */
    PHASE_RECORDING,
} recorder_phase;

typedef struct recorder_state {
    _Atomic recorder_phase phase;
    _Atomic uint32_t epoch; /* rises with each recording, also in a forked child */
    _Atomic int64_t start_ns;
    _Atomic int64_t pause_ended_ns; /* the latest pause between slow paths */
    _Atomic uint64_t thread_seeds;
    _Atomic int pid; /* differs from the caller's in a child that skipped the fork handlers */
    _Atomic bool hooks_rotate;
    _Atomic bool is_left_out; /* a child, under the option no-children */
    _Atomic bool
        is_detached; /* it no longer sees a seccomp filter come, so it makes no system call */
    _Atomic bool sees_whole_process;     /* it began early, in a preloaded library */
    _Atomic uintptr_t background_thread; /* its pthread_t while it runs, or else 0 */
    language_stack_pool language_stacks;
    rule_cache rules;

    timed_lock control; /* for starting and stopping, which alone change the rest */
    settings settings;
    unsigned seccomp_filters; /* at the start */
    bool was_forked;
} recorder_state;

typedef enum thread_activity {
    IN_HOST,
    IN_HOOK,     /* so an allocation comes from a signal handler or a runtime's callback */
    IN_OWN_WORK, /* so an allocation is tenure's own, in dlopen or pthread_create */
} thread_activity;

/* With the countdown it must stay within 64 bytes, or dlopen may find no room for it. */
typedef struct thread_state {
    byte_gap gap;
    known_stack stack;
    uint32_t id;
    uint32_t epoch;            /* of the recording that the gap and the id belong to */
    volatile uint8_t activity; /* a thread_activity */
    bool is_watched;           /* tenure will hear of its exit */
    bool is_exiting;
    bool awaits_frames; /* some of its samples do */
    volatile bool is_in_wait_callback;
} thread_state;

extern recorder_state recorder;
extern __thread thread_state this_thread __attribute__((tls_model("initial-exec")));

static inline int64_t recorder_age_ns(void) {
    return os_monotonic_ns() - recorder.start_ns;
}

/* False in a child of vfork or clone, which must leave its parent's recording alone. */
static inline bool is_recording_this_process(void) {
    return recorder.phase == PHASE_RECORDING && recorder.pid == os_process_id();
}

#define CALLER_OR_RETURN_ADDRESS(caller) ((caller) ? (caller) : __builtin_return_address(0))

/* False if the thread is inside tenure already, and so may hold the sampler's lock. */
static inline bool enter_hook(void) {
    bool is_outside = this_thread.activity == IN_HOST;
    if (is_outside) {
        this_thread.activity = IN_HOOK;
    }
    return is_outside;
}

static inline void leave_hook(void) {
    this_thread.activity = IN_HOST;
}
