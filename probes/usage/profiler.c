/* The embedder's named profilers of usage. */
#include "probes/usage/profiler.h"

#include <errno.h>
#include <string.h>
#include <tenure_probes.h>

#include "base/phrases.h"
#include "core/fork.h"
#include "core/last_error.h"
#include "core/own_work.h"
#include "core/recorder.h"

enum { MAX_PROFILERS = 64, MOST_SNAPSHOTS = 1 << 20 };

/* Opening, closing and timelapses are under `control`. */
struct tenure_profiler {
    timed_lock lock;
    bool is_open;
    char name[USAGE_TEXT_SIZE];
    tenure_profiler_options options;
    usage_meter meter;
    usage_log log;

    bool has_timelapse;
    pthread_t timelapse;
    _Atomic uint32_t timelapse_ends;
    int64_t timelapse_ns;
};

static tenure_profiler profilers[MAX_PROFILERS];
static timed_lock control;

static struct {
    timed_lock lock;
    usage_log log;
    _Atomic uint64_t dropped;
} unwritten;

static tenure_status refuse_profiler(void) {
    return fail_with(TENURE_BAD_OPTION, "the profiler is NULL or closed");
}

static tenure_status lock_profiler(tenure_profiler *profiler) {
    if (profiler && !lock_acquire(&profiler->lock, LOCK_PROFILER)) {
        return explain(TENURE_BUSY);
    }
    if (profiler && !profiler->is_open) {
        lock_release(&profiler->lock);
        return refuse_profiler();
    }
    return profiler ? TENURE_OK : refuse_profiler();
}

/* For the chunks */

static void keep_for_chunk(const kept_usage *snapshot) {
    if (recorder.phase != PHASE_RECORDING) {
        return;
    }
    if (!lock_acquire(&unwritten.lock, LOCK_UNWRITTEN_USAGE)) {
        unwritten.dropped++;
        return;
    }
    if (!unwritten.log.ring) {
        usage_log_open(&unwritten.log, DEFAULT_SNAPSHOTS);
    }
    unwritten.dropped += unwritten.log.added >= unwritten.log.capacity;
    usage_log_add(&unwritten.log, snapshot);
    lock_release(&unwritten.lock);
}

static usage_log take_unwritten(void) {
    usage_log taken = {0};
    if (lock_acquire(&unwritten.lock, LOCK_UNWRITTEN_USAGE)) {
        taken = unwritten.log;
        unwritten.log = (usage_log){0};
        lock_release(&unwritten.lock);
    }
    return taken;
}

bool profilers_have_unwritten(void) {
    if (!lock_try(&unwritten.lock, LOCK_UNWRITTEN_USAGE)) {
        return true;
    }
    bool has_any = unwritten.log.added > 0;
    lock_release(&unwritten.lock);
    return has_any;
}

uint64_t profilers_write_unwritten(chunk_writer *writer) {
    usage_log taken = take_unwritten();
    write_logged_usage(&taken, recorder.start_ns, writer);
    usage_log_close(&taken);
    return unwritten.dropped;
}

void profilers_forget_unwritten(void) {
    usage_log taken = take_unwritten();
    usage_log_close(&taken);
    unwritten.dropped = 0;
}

static void forget_after_fork(void) {
    unwritten.lock = control = (timed_lock){0};
    profilers_forget_unwritten();
    for (tenure_profiler *each = profilers; each < profilers + MAX_PROFILERS && *each->name;
         each++) {
        each->lock = (timed_lock){0};
        each->has_timelapse = false;
    }
}

/* Snapshots */

static void log_snapshot(const tenure_profiler_options *options, const kept_usage *snapshot) {
    int saved_errno = errno;
    char line[USAGE_LINE_SIZE];
    tenure_usage usage = usage_with_texts(snapshot);
    describe_usage(line, snapshot->profiler, &usage, options->metrics);
    options->log(options->context, &usage, line);
    errno = saved_errno;
}

tenure_status tenure_snapshot(tenure_profiler *profiler, const char *title, const char *file,
                              int line, tenure_usage *usage) {
    if (usage && usage->struct_size < sizeof *usage) {
        return fail_with(TENURE_BAD_OPTION, "the snapshot did not start as TENURE_USAGE_INIT");
    }
    tenure_status status = lock_profiler(profiler);
    if (status != TENURE_OK) {
        return status;
    }
    tenure_profiler_options options = profiler->options;
    kept_usage snapshot = {.usage = {sizeof *usage, title, file, line, 0, {0}, {0}},
                           .taken_ns = os_monotonic_ns(),
                           .thread_id = options.is_for_thread ? os_thread_id() : 0};
    copy_text(snapshot.profiler, sizeof snapshot.profiler, profiler->name);
    copy_text(snapshot.title, sizeof snapshot.title, title);
    copy_text(snapshot.file, sizeof snapshot.file, file ? basename(file) : NULL);
    usage_meter_read(&profiler->meter, NULL, &snapshot.usage);
    usage_log_add(&profiler->log, &snapshot);
    lock_release(&profiler->lock);

    keep_for_chunk(&snapshot);
    if (usage) {
        snapshot.usage.struct_size = usage->struct_size;
        *usage = snapshot.usage;
    }
    if (options.log) {
        log_snapshot(&options, &snapshot);
    }
    return TENURE_OK;
}

static void mark_scope(const tenure_scope *scope, const char *what) {
    char title[USAGE_TEXT_SIZE - sizeof " begins"];
    copy_text(title, sizeof title, scope->title);
    tenure_snapshot(scope->profiler, make_phrase("%s %s", title, what).text, scope->file,
                    scope->line, NULL);
}

tenure_scope tenure_scope_begin(tenure_profiler *profiler, const char *title, const char *file,
                                int line) {
    tenure_scope scope = {profiler, title, file, line};
    mark_scope(&scope, "begins");
    return scope;
}

void tenure_scope_end(const tenure_scope *scope) {
    if (scope) {
        mark_scope(scope, "ends");
    }
}

/* The report */

/* It draws from a copy, so that the sink runs under no lock. */
tenure_status tenure_profiler_report(tenure_profiler *profiler,
                                     void (*sink)(void *context, const char *line), void *context) {
    tenure_status status =
        sink ? lock_profiler(profiler) : fail_with(TENURE_BAD_OPTION, "the sink is NULL");
    if (status != TENURE_OK) {
        return status;
    }
    tenure_profiler copy = {.options = profiler->options, .log.added = profiler->log.added};
    size_t count = usage_log_count(&profiler->log);
    size_t size = (count + 1) * (sizeof(kept_usage) + sizeof(tenure_usage));
    kept_usage *kept = os_map(size);
    tenure_usage *rows = kept ? (tenure_usage *)(kept + count) : NULL;
    for (size_t i = 0; kept && i < count; i++) {
        kept[i] = *usage_log_at(&profiler->log, i);
        rows[i] = usage_with_texts(&kept[i]);
    }
    copy_text(copy.name, sizeof copy.name, profiler->name);
    lock_release(&profiler->lock);
    if (!kept) {
        return explain(TENURE_NO_MEMORY);
    }
    int saved_errno = errno;
    line_sink out = {sink, context};
    put_usage_heading(out, copy.name, count, copy.log.added);
    draw_usage(out, rows, count, SIZE_MAX, copy.options.metrics);
    os_unmap(kept, size);
    errno = saved_errno;
    return TENURE_OK;
}

/* The timelapse */

static void *take_snapshots(void *context) {
    tenure_profiler *profiler = context;
    os_name_thread("tenure-lapse");
    for (int64_t due_ns = os_monotonic_ns(); !profiler->timelapse_ends;) {
        int64_t early_ns = due_ns - os_monotonic_ns();
        if (early_ns > 0) {
            os_wait(&profiler->timelapse_ends, false, early_ns);
        } else {
            tenure_snapshot(profiler, "timelapse", NULL, 0, NULL);
            due_ns += (1 - early_ns / profiler->timelapse_ns) * profiler->timelapse_ns;
        }
    }
    return NULL;
}

static tenure_status set_timelapse(tenure_profiler *profiler, double seconds) {
    if (!profiler || !profiler->is_open) {
        return refuse_profiler();
    }
    if (seconds != 0 &&
        (!(seconds >= 0.001 && seconds <= 1e9) || profiler->options.is_for_thread)) {
        return fail_with(
            TENURE_BAD_OPTION,
            "a timelapse needs an interval of at least 0.001 s, and a profiler of the process");
    }
    if (profiler->has_timelapse && pthread_equal(profiler->timelapse, pthread_self())) {
        return explain(TENURE_BUSY);
    }
    if (profiler->has_timelapse) {
        profiler->timelapse_ends = true;
        os_wake_all(&profiler->timelapse_ends);
        pthread_join(profiler->timelapse, NULL);
    }
    profiler->timelapse_ends = false;
    profiler->timelapse_ns = (int64_t)(seconds * NS_PER_S);
    profiler->has_timelapse =
        seconds > 0 && start_deaf_thread(&profiler->timelapse, take_snapshots, profiler);
    return profiler->has_timelapse || seconds == 0
               ? TENURE_OK
               : fail_with(TENURE_NO_MEMORY, "the system refused a thread for the timelapse");
}

tenure_status tenure_timelapse(tenure_profiler *profiler, double seconds) {
    own_work work;
    if (!own_work_begin(&work, &control, LOCK_PROFILER_LIST)) {
        return explain(TENURE_BUSY);
    }
    tenure_status status = set_timelapse(profiler, seconds);
    own_work_end(&work);
    return status;
}

/* Opening and closing */

static tenure_profiler *open_profiler(const char *name, tenure_profiler_options options) {
    tenure_profiler *unused = NULL;
    for (tenure_profiler *each = profilers; each < profilers + MAX_PROFILERS; each++) {
        if (each->is_open && strcmp(each->name, name) == 0) {
            return each;
        }
        unused = unused || each->is_open ? unused : each;
    }
    if (!unused || !lock_acquire(&unused->lock, LOCK_PROFILER)) {
        return NULL;
    }
    follow_forks(FORK_USAGE, forget_after_fork);
    options.metrics = options.metrics ? options.metrics & ALL_METRICS : ALL_METRICS;
    unused->options = options;
    copy_text(unused->name, sizeof unused->name, name);
    usage_meter_start(&unused->meter, options.metrics, options.is_for_thread);
    unused->is_open = usage_log_open(&unused->log, options.most_snapshots ? options.most_snapshots
                                                                          : DEFAULT_SNAPSHOTS);
    lock_release(&unused->lock);
    return unused->is_open ? unused : NULL;
}

tenure_profiler *tenure_profiler_open(const char *name, const tenure_profiler_options *options) {
    static const tenure_profiler_options plain = TENURE_PROFILER_OPTIONS_INIT;
    options = options ? options : &plain;
    own_work work;
    if (!name || !*name || strlen(name) >= USAGE_TEXT_SIZE ||
        !settings_understands(options, options->struct_size, sizeof *options) ||
        options->most_snapshots > MOST_SNAPSHOTS ||
        !own_work_begin(&work, &control, LOCK_PROFILER_LIST)) {
        return NULL;
    }
    tenure_profiler *profiler = open_profiler(name, *options);
    own_work_end(&work);
    return profiler;
}

tenure_status tenure_profiler_close(tenure_profiler *profiler) {
    own_work work;
    if (!own_work_begin(&work, &control, LOCK_PROFILER_LIST)) {
        return explain(TENURE_BUSY);
    }
    tenure_status status = set_timelapse(profiler, 0);
    if (status == TENURE_OK && (status = lock_profiler(profiler)) == TENURE_OK) {
        profiler->is_open = false;
        usage_log_close(&profiler->log);
        lock_release(&profiler->lock);
    }
    own_work_end(&work);
    return status;
}
