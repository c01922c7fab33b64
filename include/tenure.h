/* tenure: a sampling leak profiler to embed in an allocator or a language runtime.
 *
 *     tenure_options options = TENURE_OPTIONS_INIT;
 *     options.directory = "recording";
 *     if (tenure_start(&options) != TENURE_OK) fprintf(stderr, "%s\n", tenure_last_error());
 *
 *     tenure_heap *heap = tenure_heap_open("pool", NULL);
 *     tenure_alloc(heap, object, size);
 *     tenure_free(heap, object);
 *     tenure_stop();
 *
 * Every function may be called from any thread, before the start and after the stop, and leaves
 * errno alone. Those marked "Hook" never call malloc and are no cancellation points, so they may
 * be called with an allocator's locks held. Objects are only keys: tenure never reads them. */
#ifndef TENURE_H
#define TENURE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TENURE_API __attribute__((visibility("default")))

/* The library also exports each inline function, for generated code and other languages. */
#ifndef TENURE_INLINE
#define TENURE_INLINE extern __inline__ __attribute__((gnu_inline, always_inline))
#endif

/* A struct that the caller fills starts as its _INIT macro: all zero, but for its own size. Later
 * releases only append to it, and so can tell which fields the caller knew. */
#ifdef __cplusplus
#define TENURE_INIT(type)               \
    ([] {                               \
        type made = {};                 \
        made.struct_size = sizeof made; \
        return made;                    \
    }())
#else
#define TENURE_INIT(type) \
    { .struct_size = sizeof(type) }
#endif

/* ---- Starting and stopping ---- */

typedef enum tenure_status {
    TENURE_OK = 0,
    TENURE_BAD_OPTION = 1,    /* in a struct, in an argument or in TENURE_OPTIONS */
    TENURE_CANNOT_WRITE = 2,  /* the folder or a chunk, or the sink refused it */
    TENURE_NO_MEMORY = 3,     /* the system refused tenure's own mappings */
    TENURE_NOT_RECORDING = 4, /* before the start, after the stop, or in a child of vfork */
    TENURE_BAD_HEAP = 5,      /* NULL, closed, or not a collected one where that is needed */
    TENURE_BUSY = 6           /* called from inside tenure, or another thread is stuck there */
} tenure_status;

/* Whether a thread of tenure's own writes the chunks. Without one, an allocating thread does. */
typedef enum tenure_background {
    TENURE_BACKGROUND_AUTO = 0, /* once the host has threads: see tenure_thread_created */
    TENURE_BACKGROUND_ALWAYS = 1,
    TENURE_BACKGROUND_NEVER = 2
} tenure_background;

/* When the heaps are searched for paths from their roots to the samples. */
typedef enum tenure_paths {
    TENURE_PATHS_ON_REQUEST = 0, /* by tenure_find_paths or `tenure dump --paths` */
    TENURE_PATHS_AT_EXIT = 1,    /* also by tenure_stop and the exit, which then wait for it */
    TENURE_PATHS_NEVER = 2
} tenure_paths;

typedef struct tenure_rotation {
    size_t struct_size;
    tenure_status status;
    uint64_t chunk_size, live_bytes, live_samples;
} tenure_rotation;

/* Zero means the default. The environment variable TENURE_OPTIONS overrides these. */
typedef struct tenure_options {
    size_t struct_size;
    const char *directory; /* made if missing; default: tenure-recording */
    uint64_t interval;     /* mean bytes between samples, 1 for all; default: follow the budget */
    double budget_percent; /* of one core; default: 0.5 */
    double rotate_seconds; /* between chunks; default: a twentieth of the age, 10 at most */
    uint64_t max_disk;     /* bytes in the directory; default: 64 MiB */
    uint64_t max_memory;   /* bytes of tenure's own; default: 32 MiB */
    uint64_t seed;         /* default: random */
    tenure_background background;
    tenure_paths paths;
    double search_seconds;    /* the deadline of a search for paths; default: 60 */
    double long_wait_seconds; /* from which a wait is also an event of its own; default: 0.001 */
    bool locks;               /* waits for locks are profiled throughout */
    bool lasts_until_exit;    /* no tenure_stop ends the recording: for a preloaded library */

    /* No hook writes a chunk and there is no background thread: only tenure_poll, tenure_rotate,
     * tenure_stop and the exit do. A sink implies it. */
    bool rotates_only_on_poll;

    /* Takes each whole chunk, in place of the directory. Returns false if it could not, which is
     * counted. It runs on the thread that rotates, and what it allocates is not sampled. */
    bool (*sink)(void *context, const void *chunk, size_t size);

    /* Called at the end of the tenure_poll, tenure_rotate or tenure_stop that wrote a chunk. For
     * chunks that were written elsewhere, the next of those calls it once, with the latest. */
    void (*after_rotation)(void *context, const tenure_rotation *rotation);
    void *context;

    const char *list; /* more options, in the form of TENURE_OPTIONS: for a language's binding */
} tenure_options;

#define TENURE_OPTIONS_INIT TENURE_INIT(tenure_options)

/* Starts recording; NULL means the defaults. If the process is being recorded already, this joins
 * that recording, which then keeps its own options, and runs until every start has had its stop.
 * Calls malloc and dlopen. */
TENURE_API tenure_status tenure_start(const tenure_options *options);

/* Writes the last chunk and forgets all samples. A process that exits without it gets one too. */
TENURE_API tenure_status tenure_stop(void);

/* Writes a chunk now, and returns once it has its name on disk. Like tenure_stop, it first waits
 * for a search for paths that is under way. */
TENURE_API tenure_status tenure_rotate(void);

/* A safe point: gives this thread's samples the frames that they await, and writes a chunk if one
 * is due or `tenure dump` asked for one. It costs a clock reading when there is nothing to do. */
TENURE_API void tenure_poll(void);

/* One line on why the latest start, stop or rotation in this process failed. The next failure
 * overwrites it. */
TENURE_API const char *tenure_last_error(void);

/* ---- Heaps ---- */

typedef struct tenure_heap tenure_heap;

typedef struct tenure_stack tenure_stack;

/* Zero means the default. */
typedef struct tenure_heap_options {
    size_t struct_size;

    /* Pushes the language's frames, innermost first. It runs only for a sampled allocation, on its
     * thread, and must return. Samples of what it allocates are dropped, and counted. */
    void (*walk_stack)(void *context, tenure_stack *stack);
    void *context;

    /* The heap from whose objects this one is carved. Its bytes are then not added to the total. */
    tenure_heap *parent;

    /* For how many collections an object stays young: 1 to 15; default 1. */
    uint32_t young_collections;

    bool collected;          /* a sample is reported once it has survived a collection */
    bool reports_all;        /* report it before that, too */
    bool walks_at_safepoint; /* call walk_stack from the thread's next tenure_poll instead */
    bool never_moves;        /* so a thread that is frozen in a hook need not drop its sample */
} tenure_heap_options;

#define TENURE_HEAP_OPTIONS_INIT TENURE_INIT(tenure_heap_options)

/* Hook. NULL options mean a plain allocator, and plain heaps of one name are the same heap. The
 * handle is safe to pass for the life of the process, through any number of recordings. Returns
 * NULL for a name that is empty or over 63 bytes, for options that this library does not know, and
 * after 1,024 heaps. Samples offered to a NULL or closed heap are counted as dropped. */
TENURE_API tenure_heap *tenure_heap_open(const char *name, const tenure_heap_options *options);

/* Hook. Frees all its samples. A later heap of the same name may get the same handle. */
TENURE_API tenure_status tenure_heap_close(tenure_heap *heap);

/* Hook. The heap's own figures, which the report shows beside the estimate. Takes no lock. */
TENURE_API void tenure_heap_set_usage(tenure_heap *heap, uint64_t used_bytes,
                                      uint64_t committed_bytes);

/* ---- Allocations ---- */

/* State of the inline functions, which programs have compiled in. Not for direct use. */
#define TENURE_FILTER_WORDS ((size_t)1 << 14)
#define TENURE_FILTER_WORD(object) (((uintptr_t)(object) >> 10) & (TENURE_FILTER_WORDS - 1))
#define TENURE_FILTER_BIT(object) (((uintptr_t)(object) >> 4) & 63)
extern TENURE_API uint64_t tenure_filter[TENURE_FILTER_WORDS];
extern TENURE_API __thread uint64_t tenure_countdown __attribute__((tls_model("initial-exec")));

/* Hook. The first half of tenure_alloc, for allocators that want a tail call: counts `size` bytes.
 * If it returns true, the thread's next call must be tenure_record_alloc with the same size. */
TENURE_INLINE bool tenure_sample_due(size_t size) {
    bool is_due; /* C has no way to ask for a subtraction in place, with its flags */
    __asm__("sub{q %2, %0| %0, %2}" : "+m"(tenure_countdown), "=@ccbe"(is_due) : "er"(size));
    if (__builtin_expect(is_due, 0)) {
        tenure_countdown += size;
        return true;
    }
    return false;
}

/* Hook. The second half. `object` is NULL if the allocation failed. The stack starts at the frame
 * with the return address `caller`; NULL means the function that makes this call, which must then
 * be no tail call. Returns whether the object was sampled. */
TENURE_API bool tenure_record_alloc(tenure_heap *heap, const void *object, size_t size,
                                    const void *caller);

/* Hook. Call after each allocation. Returns whether the object was sampled. */
TENURE_INLINE bool tenure_alloc(tenure_heap *heap, const void *object, size_t size) {
    if (!tenure_sample_due(size)) {
        return false;
    }
    bool was_sampled = tenure_record_alloc(heap, object, size, NULL);
    __asm__ volatile(""); /* a tail call would take the caller's frame off the stack */
    return was_sampled;
}

/* Hooks. What the thread allocates between these two is not counted: for an allocator that passes a
 * block on from another that is recorded too. Give the first one's result to the second. */
TENURE_INLINE uint64_t tenure_ignore_begin(void) {
    uint64_t countdown = tenure_countdown;
    tenure_countdown = UINT64_MAX;
    return countdown;
}

TENURE_INLINE void tenure_ignore_end(uint64_t token) {
    tenure_countdown = token;
}

/* Hook. The first half of tenure_free. For a heap whose sweeps move nothing, false means that the
 * object is surely not a sample. */
TENURE_INLINE bool tenure_maybe_sampled(const void *object) {
    uint64_t word = __atomic_load_n(&tenure_filter[TENURE_FILTER_WORD(object)], __ATOMIC_RELAXED);
    return __builtin_expect((word >> TENURE_FILTER_BIT(object) & 1) != 0, 0);
}

/* Hook. The second half. It never waits. */
TENURE_API void tenure_record_free(tenure_heap *heap, const void *object);

/* Hook. Call before the object's memory can be reused. */
TENURE_INLINE void tenure_free(tenure_heap *heap, const void *object) {
    /* A heap's first word says that a sweep has moved samples, which the filter then lacks. */
    if (tenure_maybe_sampled(object) ||
        (heap && __atomic_load_n((const uint32_t *)(const void *)heap, __ATOMIC_RELAXED))) {
        tenure_record_free(heap, object);
    }
}

/* Hook. Frees every object of the heap that starts in the range. It never waits. */
TENURE_API void tenure_free_range(tenure_heap *heap, const void *start, size_t size);

/* Hook. The object now lives at `new_address`, and keeps its size, age and stack. For a change of
 * size, free it and allocate it again. */
TENURE_API void tenure_move(tenure_heap *heap, const void *object, const void *new_address);

/* Hook. The allocator gave the object `usable_size` bytes, more than were counted for it, and its
 * owner may now use them all. */
TENURE_API void tenure_round_up(tenure_heap *heap, const void *object, size_t usable_size);

/* ---- Other ways to pick the samples ---- */

/* A countdown of the allocator's own, such as one for each bump region. Start it zeroed. */
typedef struct tenure_gap {
    size_t bytes;      /* may be allocated without a call. Subtract those that have been. */
    uint64_t state[3]; /* private */
} tenure_gap;

/* Hook. Call for the first object that is larger than gap->bytes; that is then drawn anew. With a
 * NULL object, nothing is sampled. `caller` and the result are as for tenure_record_alloc. */
TENURE_API bool tenure_gap_alloc(tenure_heap *heap, tenure_gap *gap, const void *object,
                                 size_t size, const void *caller);

/* Hook. An object that the caller's own policy has picked, with that probability. tenure may thin
 * such samples further, to keep to its budget. A probability outside (0, 1] is a counted drop. */
TENURE_API bool tenure_record_sample(tenure_heap *heap, const void *object, size_t size,
                                     double probability, const void *caller);

/* ---- Collected heaps ----
 *
 * Samples are weak references. These calls take no lock and never wait, so they are safe while the
 * world is stopped, wherever the other threads are frozen. A heap has one collection at a time. */

/* Where the object is now, or NULL if it died. */
typedef void *(*tenure_fate)(void *context, void *object);

/* Hook. Call after marking, while the old addresses still mean something. Asks once about each
 * sample, so the moves apply as one batch. With a NULL `fate` it only counts the collection: for a
 * collector that frees each object by tenure_free. */
TENURE_API tenure_status tenure_sweep(tenure_heap *heap, tenure_fate fate, void *context);

/* Hook. The same after a minor collection: asks only about samples that are still young. */
TENURE_API tenure_status tenure_sweep_young(tenure_heap *heap, tenure_fate fate, void *context);

/* Hooks. The same in parallel. After the first, any number of threads call the second, which
 * returns how many samples that thread visited. When all have returned, one calls the third. */
TENURE_API tenure_status tenure_sweep_begin(tenure_heap *heap, bool young_only, unsigned workers);
TENURE_API size_t tenure_sweep_work(tenure_heap *heap, tenure_fate fate, void *context);
TENURE_API void tenure_sweep_end(tenure_heap *heap);

/* Hook. For a collector that lets the program run between marking and the sweep: objects allocated
 * from now on survive this collection without having been tested. */
TENURE_API void tenure_collection_begins(tenure_heap *heap);

/* ---- A language's frames, types, modules and fibers. All strings are copied. ---- */

/* Hook. Adds the next frame outwards. `file` may be NULL and `line` 0. False once the stack is
 * full. */
TENURE_API bool tenure_stack_push(tenure_stack *stack, const char *function, const char *file,
                                  int line);

/* Hook. Puts the allocation's native frames at this place. They are also used if none is pushed. */
TENURE_API void tenure_stack_push_native(tenure_stack *stack);

/* Hook. The sample belongs to this fiber or thread of the runtime, not to the system's thread. */
TENURE_API void tenure_stack_set_fiber(tenure_stack *stack, uint64_t fiber, const char *name);

/* Hook. Names the type of an object for which tenure_alloc returned true. */
TENURE_API void tenure_set_type(tenure_heap *heap, const void *object, const char *type);

/* Hooks. Live samples keep their names, marked as unloaded or exited; the file's name and the
 * fiber's number are free for new use. These take a lock: call them while the world runs. */
TENURE_API void tenure_module_unloaded(tenure_heap *heap, const char *file);
TENURE_API void tenure_fiber_exited(tenure_heap *heap, uint64_t fiber);

/* ---- Paths from roots to samples ----
 *
 * The search runs in a copy-on-write clone of the process, where only the calling thread exists and
 * every lock stays as it was: a tracer must not call malloc or stdio there. If it crashes or hangs,
 * only that answer is lost. */

/* Starts a search of all heaps that have a tracer, at a safe point, and returns once the clone is
 * made. The next chunk after its end has the paths, or says why a heap has none. TENURE_BUSY while
 * another is under way. */
TENURE_API tenure_status tenure_find_paths(void);

typedef struct tenure_search tenure_search;

/* The first two functions are needed. Objects must be at least eight bytes apart. */
typedef struct tenure_tracer {
    size_t struct_size;
    void *context;

    /* Must list them all: what they do not reach is lost, or in a collected heap garbage. */
    void (*list_roots)(void *context, tenure_search *search);
    void (*list_references)(void *context, tenure_search *search, const void *object);

    /* Returns the object's size, and may set its type's name. A run of like objects is folded. */
    size_t (*measure)(void *context, const void *object, const char **type);

    /* For a heap that scans memory: the start of the live object that `address` points into, or
     * NULL. What only doubtful pointers reach is neither held nor lost. */
    const void *(*find_object)(void *context, const void *address, bool *is_doubtful);

    /* For the same, unless it is collected: gives every live object to tenure_search_reference.
     * Without it, little can be called lost while other threads exist. */
    void (*list_objects)(void *context, tenure_search *search);

    /* The heap is searched only from tenure_find_paths, tenure_poll and tenure_stop. */
    bool needs_safepoint;

    /* These two run in the host, around the clone, on any thread and with signals blocked. They
     * must not allocate or call tenure. The first returns NULL, or why the heap cannot be searched.
     */
    const char *(*freeze)(void *context);
    void (*thaw)(void *context);
} tenure_tracer;

#define TENURE_TRACER_INIT TENURE_INIT(tenure_tracer)

/* Hook. Copies the tracer; NULL takes it away. */
TENURE_API tenure_status tenure_heap_set_tracer(tenure_heap *heap, const tenure_tracer *tracer);

/* For list_roots and list_references. Names are copied, and they and the objects may be NULL. */
TENURE_API void tenure_search_root(tenure_search *search, const char *name, const void *object);
TENURE_API void tenure_search_reference(tenure_search *search, const char *field,
                                        const void *object);

/* The same two with find_object, for each aligned word of a range. */
TENURE_API void tenure_search_root_range(tenure_search *search, const char *name, const void *start,
                                         size_t size);
TENURE_API void tenure_search_scan(tenure_search *search, const void *start, size_t size);

enum { TENURE_ROOTS_GLOBALS = 1, TENURE_ROOTS_THREADS = 2, TENURE_ROOTS_MAPPINGS = 4 };

/* For list_roots, with find_object. Takes those parts of the process for roots, and names them: the
 * modules' data, the threads' stacks and thread-local data, and all other memory. */
TENURE_API void tenure_search_process(tenure_search *search, unsigned parts);

/* For list_roots. No root lies in this range: for the heap's own memory and bookkeeping. */
TENURE_API void tenure_search_exclude(tenure_search *search, const void *start, size_t size);

/* For list_roots. The same for the stacks of the threads whose names start so. */
TENURE_API void tenure_search_exclude_threads(tenure_search *search, const char *name_prefix);

/* For list_roots. The roots so far get all that they reach, even if a later one is nearer. */
TENURE_API void tenure_search_follow(tenure_search *search);

/* The heap cannot be trusted: its samples' reach is unknown, and the report gives the reason. */
TENURE_API void tenure_search_give_up(tenure_search *search, const char *reason);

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

/* ---- For hosts that replace malloc, map memory, start threads, exec or change user ---- */

/* Hooks. Anonymous mappings make up the heap "mmap", in which only resident bytes count. Call the
 * first after the system call, and the second before it, for any whole pages. `caller` is as for
 * tenure_record_alloc. */
TENURE_API void tenure_record_mapping(const void *start, size_t size, const void *caller);
TENURE_API void tenure_record_unmapping(const void *start, size_t size);

/* Hook. The same for the heap "thread-stack": pthread_create has just made a stack, and filled
 * in the pthread_t at `thread`. tenure finds out by itself when that stack is gone. */
TENURE_API void tenure_record_thread(const void *thread, size_t stack_size, const void *caller);

/* Hook. Begins sampling where tenure_start is not yet safe: in a malloc that runs before the
 * constructors. Until tenure_start, stacks have one frame and nothing is written. */
TENURE_API void tenure_start_early(void);

/* The host has just started a thread, so a background thread no longer slows its malloc down.
 * That thread ends with the one that made this call, and so never keeps the process alive. */
TENURE_API void tenure_thread_created(void);

/* Bracket a call that a thread of tenure's would upset or escape: unshare, setns, capset, setuid
 * and their kin. The thread is started anew, with the caller's rights. */
TENURE_API void tenure_background_pause(void);
TENURE_API void tenure_background_resume(void);

/* Bracket the installation of a seccomp filter. `program` is its struct sock_fprog, or NULL for
 * strict mode, and the second takes what the first returns. Unless the filter is certain to allow
 * tenure's system calls, the first writes a last chunk, and tenure is silenced. If the installation
 * then fails, the recording goes on. */
TENURE_API int tenure_seccomp_begin(const void *program);
TENURE_API void tenure_seccomp_end(int token, bool was_installed);

/* Hook. If so, nothing is recorded in this process or in those that it forks, tenure_start fails,
 * and tenure makes no system call of its own accord. */
TENURE_API bool tenure_is_silenced(void);

typedef enum tenure_ending {
    TENURE_ENDING_CALLED_OFF = 0, /* exec failed, and the recording goes on */
    TENURE_ENDING_EXIT = 1,
    TENURE_ENDING_EXEC = 2,

    /* exit has been called, and its handlers have not run yet. If other threads exist, the search
     * at exit runs now: after the destructors, a wait would give them time to crash. */
    TENURE_ENDING_SOON = 3
} tenure_ending;

/* Hook. Writes the last chunk before _exit or exec, which skip the library's destructor. Safe in
 * a signal handler and after vfork. */
TENURE_API void tenure_process_ending(tenure_ending ending);

/* Call while still privileged, before becoming `user` for good. Moves this process's chunks to a
 * folder that the user can write. */
TENURE_API tenure_status tenure_hand_over(uint32_t user);

#ifdef __cplusplus
}
#endif

#endif
