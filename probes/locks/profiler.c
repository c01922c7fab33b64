/* The lock profiler: what a waiting thread does, and the calls that turn it on and off. */
#include "probes/locks/profiler.h"

#include <errno.h>
#include <string.h>
#include <tenure_probes.h>

#include "base/phrases.h"
#include "base/rounding.h"
#include "core/fork.h"
#include "core/last_error.h"
#include "core/own_work.h"
#include "core/recorder.h"

/* Every lock reads the first, and every wait writes the second. */
_Alignas(64) uint64_t tenure_lock_watchers;
_Alignas(64) uint64_t tenure_lock_wait_total;

enum { WATCHED_BY_HOST = 1, WATCHED_BY_RECORDING = 2, WATCHED_BY_CALLBACK = 4 };

static lock_tables *_Atomic tables; /* mapped at the first need, and never given back */
static unsigned host_starts;
static _Atomic bool recording_has_waits;
static _Atomic uint64_t event_threshold_ns;
static timed_lock host_flush;

static struct {
    _Atomic uint32_t version; /* odd while the rest changes */
    _Atomic tenure_wait_callback callback;
    void *_Atomic context;
    _Atomic uint64_t threshold_ns;
} listener;

static uint64_t watchers(void) {
    return __atomic_load_n(&tenure_lock_watchers, __ATOMIC_ACQUIRE);
}

static void forget_after_fork(void) {
    host_flush = (timed_lock){0};
    listener.version += listener.version % 2;
    if (tables) {
        os_zero(tables, round_up(sizeof *tables, os_page_size()));
    }
}

/* Call under the control lock. */
static bool set_watcher(uint64_t watcher, bool is_watching) {
    if (is_watching && !tables) {
        follow_forks(FORK_LOCKS, forget_after_fork);
        rule_cache_load_learner(&recorder.rules);
        tables = os_map_sparse(sizeof *tables);
    }
    uint64_t now = is_watching && tables ? watchers() | watcher : watchers() & ~watcher;
    __atomic_store_n(&tenure_lock_watchers, now, __ATOMIC_RELEASE);
    if (now & (WATCHED_BY_HOST | WATCHED_BY_RECORDING)) {
        recording_has_waits = true;
    }
    return !is_watching || tables;
}

/* The waiter */

static void pass_on(tenure_wait_callback callback, void *context, const wait_key *key,
                    const void *lock, wait_sums sums) {
    const void *frames[MAX_SHORT_FRAMES];
    for (uint32_t i = 0; i < key->stack.depth; i++) {
        const stack_frame *frame = &key->stack.frames[i];
        const module_note *note = module_notes_at(&tables->modules, frame->module_id);
        frames[i] = note ? (const void *)(note->bias + frame->address) : NULL;
    }
    callback(context, &(tenure_wait){sizeof(tenure_wait), lock, key->kind, sums.waits, sums.wait_ns,
                                     sums.longest_ns, frames, key->stack.depth});
}

__attribute__((noinline)) static void tell_listener(const wait_key *key, const void *lock,
                                                    uint64_t wait_ns) {
    uint32_t version = listener.version;
    tenure_wait_callback callback = listener.callback;
    void *context = listener.context;
    if (callback && wait_ns >= listener.threshold_ns && version % 2 == 0 &&
        version == listener.version && !this_thread.is_in_wait_callback) {
        int saved_errno = errno;
        this_thread.is_in_wait_callback = true;
        pass_on(callback, context, key, lock, (wait_sums){1, wait_ns, wait_ns});
        this_thread.is_in_wait_callback = false;
        errno = saved_errno;
    }
}

typedef enum key_state { NO_KEY, PARTIAL_KEY, WHOLE_KEY } key_state;

/* There is none if the thread is inside tenure already. */
static key_state take_key(wait_key *key, const char *kind, const void *caller) {
    if (!enter_hook()) {
        return NO_KEY;
    }
    memset(key->kind, 0, sizeof key->kind);
    copy_text(key->kind, sizeof key->kind, kind && *kind ? kind : "lock");
    bool is_whole = unwind_short_stack(&recorder.rules, &tables->modules, &this_thread.stack,
                                       (uintptr_t)caller, &key->stack);
    leave_hook();
    return is_whole ? WHOLE_KEY : PARTIAL_KEY;
}

static void add_for_chunks(const wait_key *key, const void *lock, uint64_t wait_ns) {
    bool is_long = wait_ns >= event_threshold_ns;
    long_wait event = {
        .inverted_address = ~(uintptr_t)lock, .wait_ns = wait_ns, .os_id = os_thread_id()};
    if (is_long) {
        event.end_ns = os_monotonic_ns();
        os_thread_name(event.thread_name);
    }
    wait_table_add(&tables->for_chunks, key, lock, event.os_id, wait_ns, is_long ? &event : NULL);
}

/* `key` is NULL for a wait that has no stack. */
static void note_wait(uint64_t watching, const wait_key *key, const void *lock, uint64_t wait_ns) {
    __atomic_fetch_add(&tenure_lock_wait_total, wait_ns, __ATOMIC_RELAXED);
    if (watching & WATCHED_BY_HOST) {
        wait_table_add(&tables->for_host, key, NULL, 0, wait_ns, NULL);
    }
    if (watching & (WATCHED_BY_HOST | WATCHED_BY_RECORDING) && recorder.phase == PHASE_RECORDING) {
        add_for_chunks(key, lock, wait_ns);
    }
    if (watching & WATCHED_BY_CALLBACK && key) {
        tell_listener(key, lock, wait_ns);
    }
}

static uint64_t watchers_of_this_thread(void) {
    return this_thread.activity == IN_OWN_WORK ? 0 : watchers();
}

void tenure_record_wait(const void *lock, const char *kind, uint64_t wait_ns, const void *caller) {
    uint64_t watching = watchers_of_this_thread();
    wait_key key;
    if (watching) {
        note_wait(watching, take_key(&key, kind, CALLER_OR_RETURN_ADDRESS(caller)) ? &key : NULL,
                  lock, wait_ns);
    }
}

int tenure_time_wait(const void *lock, const char *kind, int (*wait)(void *context), void *context,
                     const void *caller) {
    uint64_t watching = watchers_of_this_thread();
    if (!watching) {
        return wait(context);
    }
    wait_key key;
    int64_t start_ns = os_monotonic_ns();
    key_state state = take_key(&key, kind, CALLER_OR_RETURN_ADDRESS(caller));
    int result = wait(context);
    uint64_t wait_ns = (uint64_t)(os_monotonic_ns() - start_ns);
    if (state == PARTIAL_KEY) { /* the unwind rules that it lacked are known by now */
        take_key(&key, kind, CALLER_OR_RETURN_ADDRESS(caller));
    }
    note_wait(watching, state == NO_KEY ? NULL : &key, lock, wait_ns);
    return result;
}

/* The host */

static tenure_status change_starts(bool is_start) {
    own_work work;
    if (!own_work_begin(&work, &recorder.control, LOCK_CONTROL)) {
        return explain(TENURE_BUSY);
    }
    tenure_status status = TENURE_OK;
    if (!is_start && host_starts == 0) {
        status = fail_with(TENURE_NOT_RECORDING, "locks are not being profiled");
    } else if (set_watcher(WATCHED_BY_HOST, is_start || host_starts > 1)) {
        host_starts = is_start ? host_starts + 1 : host_starts - 1;
    } else {
        status = explain(TENURE_NO_MEMORY);
    }
    own_work_end(&work);
    return status;
}

tenure_status tenure_locks_start(void) {
    return change_starts(true);
}

tenure_status tenure_locks_stop(void) {
    return change_starts(false);
}

tenure_status tenure_on_long_wait(tenure_wait_callback callback, void *context,
                                  uint64_t threshold_ns) {
    own_work work;
    if (!own_work_begin(&work, &recorder.control, LOCK_CONTROL)) {
        return explain(TENURE_BUSY);
    }
    listener.version++;
    listener.callback = callback;
    listener.context = context;
    listener.threshold_ns = threshold_ns ? threshold_ns : NS_PER_MS;
    listener.version++;
    bool is_set = set_watcher(WATCHED_BY_CALLBACK, callback != NULL);
    own_work_end(&work);
    return is_set ? TENURE_OK : explain(TENURE_NO_MEMORY);
}

typedef struct host_visit {
    tenure_wait_callback visit;
    void *context;
} host_visit;

static void pass_sums_on(void *context, uint32_t part, const wait_key *key, uintptr_t inverted_lock,
                         wait_sums sums) {
    (void)part;
    (void)inverted_lock;
    const host_visit *host = context;
    if (host->visit) {
        pass_on(host->visit, host->context, key, NULL, sums);
    }
}

tenure_status tenure_locks_flush(tenure_wait_callback visit, void *context, uint64_t *dropped) {
    wait_counts counts = {0};
    bool is_whole = !tables;
    if (tables && lock_acquire(&host_flush, LOCK_WAIT_FLUSH)) {
        is_whole = wait_table_flush(
            &tables->for_host,
            &(wait_visitor){pass_sums_on, .context = &(host_visit){visit, context}}, &counts);
        lock_release(&host_flush);
    }
    if (dropped) {
        *dropped = counts.dropped_waits;
    }
    return is_whole ? TENURE_OK : explain(TENURE_BUSY);
}

/* The recording */

void locks_follow_recording(const tenure_options *options) {
    if (options) {
        event_threshold_ns = (uint64_t)(options->long_wait_seconds * NS_PER_S + 0.5);
    }
    recording_has_waits = false;
    set_watcher(WATCHED_BY_RECORDING, options && options->locks);
}

lock_tables *locks_recorded(void) {
    return recording_has_waits ? tables : NULL;
}
