/* Writing a chunk: hooks, the background thread and the host all end up here. */
#pragma once

#include <tenure_host.h>

#include "checkpoint/checkpoint.h"
#include "holders/driver.h"
#include "runtime/schedule.h"
#include "writer/retention.h"

typedef struct rotation_notice {
    void (*callback)(void *context, const tenure_rotation *rotation);
    void *context;
    tenure_rotation rotation;
} rotation_notice;

/* What is not atomic needs the lock, or else a recording that has not begun. */
typedef struct rotation_state {
    timed_lock lock;
    schedule schedule;
    recording_folder folder;
    disk_share share;
    checkpointer checkpointer;
    chunk_writer writer;
    side_stack stack;
    char command[256];
    char boot_id[BOOT_ID_SIZE];
    int64_t wall_start_ns;
    int64_t last_chunk_ns; /* 0 before the first */
    uint64_t written_chunks, failed_chunks;
    uint64_t inherited_bytes;
    uint64_t older_bytes; /* anonymous and resident at an attach; 0 without one */
    uint64_t (*measure_malloc)(bool is_in_hook, int64_t allowed_ns);
    bool is_detaching;
    rotation_notice notice;
    _Atomic bool has_notice, search_awaits_safepoint;
    bool was_searched_before_exit;
    bool is_in_exit; /* the exit is waiting for the chunk that is being written */
    bool has_ended;  /* the last chunk is written */
} rotation_state;

extern rotation_state rotation;

static inline bool has_sink(void) {
    return recorder.settings.options.sink != NULL;
}

/* These need the lock. */
tenure_status rotate(process_end end);        /* first waits for a search that is under way */
void search_now(search_occasion occasion);    /* if none is pending */
void search_at_end(search_occasion occasion); /* if the options ask for it */

/* On the schedule, after a jump, or on request. Never waits for another thread's rotation. */
void rotate_if_due(int64_t now_ns);

bool rotation_sees_jump(void);

/* Calls after_rotation if there has been a rotation since the last time. Hold no lock. */
void announce_rotation(void);

/* As tenure_process_ending. If exit() is the caller, no frame of the host's lies beneath it. */
void note_process_ending(tenure_ending ending, bool is_called_by_exit);
