/* Two probes beside the sampler: snapshots of resource usage, and waits for locks. */
#ifndef TENURE_PROBES_H
#define TENURE_PROBES_H

#include "tenure.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Resource usage ----
 *
 * These need no recording. While there is one, its chunks get the snapshots too. They are no hooks,
 * and read /proc if a metric of memory is chosen. */

typedef enum tenure_metric {
    TENURE_METRIC_WALL = 0, /* seconds since the profiler was opened */
    TENURE_METRIC_USER = 1, /* seconds of CPU time, like the next */
    TENURE_METRIC_SYSTEM = 2,
    TENURE_METRIC_UTILIZATION = 3, /* the next, in percent of the cores that may be used */
    TENURE_METRIC_CORES = 4,       /* that were busy on average, since the snapshot before */
    TENURE_METRIC_RESIDENT = 5,    /* bytes of the whole process, like the rest */
    TENURE_METRIC_VIRTUAL = 6,
    TENURE_METRIC_PEAK = 7,   /* resident */
    TENURE_METRIC_DATA = 8,   /* private and writable, whether resident or not */
    TENURE_METRIC_SHARED = 9, /* resident, and of files or of shared memory */
    TENURE_METRIC_ROOM = 16
} tenure_metric;

#define TENURE_METRIC_BIT(metric) (UINT64_C(1) << (metric))

/* A snapshot. A metric that was not chosen or cannot be read is NaN. */
typedef struct tenure_usage {
    size_t struct_size;
    const char *title, *file; /* `file` is NULL if it is not known */
    int64_t line;
    double time_s; /* since the profiler was opened */
    double values[TENURE_METRIC_ROOM];
    double changes[TENURE_METRIC_ROOM]; /* since the snapshot before, or the opening */
} tenure_usage;

#define TENURE_USAGE_INIT TENURE_INIT(tenure_usage)

typedef struct tenure_profiler tenure_profiler;

/* Zero means the default. */
typedef struct tenure_profiler_options {
    size_t struct_size;
    uint64_t metrics;        /* a mask of TENURE_METRIC_BITs; default: all */
    bool is_for_thread;      /* CPU times are the calling thread's: open one for each */
    uint64_t most_snapshots; /* the report has the latest so many; default: 1,024 */

    /* Gets each snapshot on the thread that took it, and a line of text about it. It must not
     * open or close a profiler, or change a timelapse. */
    void (*log)(void *context, const tenure_usage *usage, const char *line);
    void *context;
} tenure_profiler_options;

#define TENURE_PROFILER_OPTIONS_INIT TENURE_INIT(tenure_profiler_options)

/* NULL options mean the defaults. A name that is open already gives that profiler, as it is. The
 * handle is safe to pass for the life of the process. Returns NULL for a name that is empty or over
 * 63 bytes, for options that this library does not know, and while 64 are open. */
TENURE_API tenure_profiler *tenure_profiler_open(const char *name,
                                                 const tenure_profiler_options *options);

/* Also ends its timelapse. A later profiler may get the same handle. */
TENURE_API tenure_status tenure_profiler_close(tenure_profiler *profiler);

/* Takes a snapshot. `usage` is NULL, or has started as TENURE_USAGE_INIT and gets the values. Up to
 * 63 bytes of the title and of the file's name are copied. */
TENURE_API tenure_status tenure_snapshot(tenure_profiler *profiler, const char *title,
                                         const char *file, int line, tenure_usage *usage);

#define TENURE_SNAPSHOT(profiler, title, usage) \
    tenure_snapshot(profiler, title, __FILE__, __LINE__, usage)

typedef struct tenure_scope {
    tenure_profiler *profiler;
    const char *title, *file;
    int line;
} tenure_scope;

/* These take the snapshots "TITLE begins" and "TITLE ends". */
TENURE_API tenure_scope tenure_scope_begin(tenure_profiler *profiler, const char *title,
                                           const char *file, int line);
TENURE_API void tenure_scope_end(const tenure_scope *scope);

/* Calls the first now, and the second when the enclosing block is left. */
#define TENURE_SCOPE(profiler, title)                        \
    const tenure_scope TENURE_SCOPE_NAME(__LINE__)           \
        __attribute__((cleanup(tenure_scope_end), unused)) = \
            tenure_scope_begin(profiler, title, __FILE__, __LINE__)
#define TENURE_SCOPE_NAME(line) TENURE_SCOPE_NAME_AT(line)
#define TENURE_SCOPE_NAME_AT(line) tenure_scope_##line

/* Starts a thread that takes a snapshot every `seconds`, from 0.001 up; 0 ends it. That thread
 * blocks all signals, and keeps the process alive as any other does. A profiler for the calling
 * thread can have none. */
TENURE_API tenure_status tenure_timelapse(tenure_profiler *profiler, double seconds);

/* Draws the charts of `tenure usage`. Each line is UTF-8, and ends in a newline. */
TENURE_API tenure_status tenure_profiler_report(tenure_profiler *profiler,
                                                void (*sink)(void *context, const char *line),
                                                void *context);

/* ---- Waits for locks ----
 *
 * These need no recording either. While there is one, its chunks get the running totals. Under
 * `tenure run`, pthread's mutexes and read-write locks report their waits by themselves. */

/* Starts and stops nest. The first calls dlopen. */
TENURE_API tenure_status tenure_locks_start(void);
TENURE_API tenure_status tenure_locks_stop(void);

/* State of the inline functions. Not for direct use. */
extern TENURE_API uint64_t tenure_lock_watchers;
extern TENURE_API uint64_t tenure_lock_wait_total;

/* Hook. Whether anything wants to hear of waits. If not, a lock can spare its clock readings. */
TENURE_INLINE bool tenure_locks_are_watched(void) {
    return __atomic_load_n(&tenure_lock_watchers, __ATOMIC_RELAXED) != 0;
}

/* Hook. The sum of all waits while they were watched, dropped ones included. */
TENURE_INLINE uint64_t tenure_waited_ns(void) {
    return __atomic_load_n(&tenure_lock_wait_total, __ATOMIC_RELAXED);
}

/* Hook. This thread has just waited for the lock. `kind` is a name of up to 31 bytes, such as
 * "spinlock", and `caller` is as for tenure_record_alloc. It never waits itself. */
TENURE_API void tenure_record_wait(const void *lock, const char *kind, uint64_t wait_ns,
                                   const void *caller);

/* Hook. The same for a wait that is still to come: times `wait`, and returns its result. It takes
 * the stack beforehand, and so not while the lock is held. */
TENURE_API int tenure_time_wait(const void *lock, const char *kind, int (*wait)(void *context),
                                void *context, const void *caller);

/* One wait, or the sum of some from one stack. It lasts until the callback returns. */
typedef struct tenure_wait {
    size_t struct_size;
    const void *lock; /* NULL for a sum */
    const char *kind;
    uint64_t waits, wait_ns, longest_ns;
    const void *const *frames; /* addresses inside the calls, innermost first; NULL if unknown */
    size_t depth;
} tenure_wait;

typedef void (*tenure_wait_callback)(void *context, const tenure_wait *wait);

/* Takes the sums since the last flush, while others go on adding. A stack may come more than once.
 * `dropped` is NULL, or gets the number of waits that did not fit. Chunks lose nothing by it. */
TENURE_API tenure_status tenure_locks_flush(tenure_wait_callback visit, void *context,
                                            uint64_t *dropped);

/* `callback` gets each wait of at least `threshold_ns` (0 means a millisecond), even while
 * profiling is stopped. It runs on the thread that waited, which by then holds the lock. NULL takes
 * it away, though calls that have begun go on. Calls dlopen. */
TENURE_API tenure_status tenure_on_long_wait(tenure_wait_callback callback, void *context,
                                             uint64_t threshold_ns);

#ifdef __cplusplus
}
#endif

#endif
