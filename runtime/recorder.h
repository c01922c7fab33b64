/* The state of the one recording in this process, and of each thread. */
#pragma once

#include <pthread.h>
#include <tenure.h>

#include "checkpoint/checkpoint.h"
#include "options/settings.h"
#include "runtime/schedule.h"
#include "writer/recording_folder.h"

typedef enum recorder_phase {
    PHASE_OFF,
    PHASE_EARLY, /* sampling, but with no options, unwinder or folder yet */
    PHASE_RECORDING,
} recorder_phase;

typedef struct rotation_news {
    void (*callback)(void *context, const tenure_rotation *rotation);
    void *context;
    tenure_rotation rotation;
} rotation_news;

/* Locks are taken in this order: control, rotation, the sampler's. */
typedef struct recorder_state {
    _Atomic recorder_phase phase;
    _Atomic uint32_t epoch; /* rises with each recording, also in a forked child */
    _Atomic int64_t start_ns;
    _Atomic int64_t pause_ended_ns; /* the latest pause between slow paths */
    _Atomic uint64_t thread_seeds;
    _Atomic int pid; /* differs from the caller's in a child that skipped the fork handlers */
    sampler sampler;
    schedule schedule;
    language_stack_pool language_stacks;
    _Atomic bool hooks_rotate;
    _Atomic bool sees_whole_process; /* it began early, in a preloaded library */
    _Atomic bool has_news;
    _Atomic bool search_awaits_safepoint;

    timed_lock control; /* for starting and stopping, the background thread too */
    unsigned starts;
    settings settings;

    timed_lock rotation; /* for all below */
    recording_folder folder;
    checkpointer checkpointer;
    chunk_writer writer;
    side_stack rotation_stack;
    char command[256];
    char boot_id[BOOT_ID_SIZE];
    int64_t wall_start_ns;
    int64_t last_chunk_ns; /* 0 before the first */
    uint64_t failed_chunks;
    rotation_news news;
    path_search search;
    unsigned seccomp_filters; /* at the start */
    bool was_searched_before_exit;
    uint64_t inherited_bytes;
    bool was_forked;
    bool has_ended; /* the last chunk is written */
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
