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
 * be called with an allocator's locks held. Objects are only keys: tenure never reads them.
 *
 * The same library serves tenure_paths.h, tenure_probes.h and tenure_host.h. */
#ifndef TENURE_H
#define TENURE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The command, the packages and the man pages take their version from here. */
#define TENURE_VERSION_MAJOR 0
#define TENURE_VERSION_MINOR 2
#define TENURE_VERSION_PATCH 0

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
    TENURE_BACKGROUND_AUTO = 0, /* once the host has threads: see tenure_host.h */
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
    double rotate_seconds; /* between chunks; default: a twentieth of the age, to about 10 */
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

/* Hook. Call before a runtime tears its heap down. If heaps are searched at the exit and this one
 * has samples, it waits for a search and a chunk now. Later searches leave the heap out. */
TENURE_API void tenure_heap_ending(tenure_heap *heap);

/* Hook. Does the same if that has not been done, and frees all the heap's samples. A later heap of
 * the same name may get the same handle. */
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
#ifdef __x86_64__
    bool is_due; /* C has no way to ask for a subtraction in place, with its flags */
    __asm__("sub{q %2, %0| %0, %2}" : "+m"(tenure_countdown), "=@ccbe"(is_due) : "er"(size));
#else
    bool is_due = tenure_countdown <= size;
    tenure_countdown -= size;
#endif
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

/* Hook. Interleaves the two kinds. The frames that were pushed since the last such call are being
 * run by the native function whose stack frame holds `address`, and go just inside it. */
TENURE_API void tenure_stack_run_by(tenure_stack *stack, const void *address);

/* Hook. Samples of `heap` get the frames of the heap `runtime` too, outside their native ones
 * unless the walk places those. A NULL `heap` means all that have no walk of their own. The walk
 * must then be safe wherever those heaps allocate, on any thread. */
TENURE_API void tenure_heap_borrow_frames(tenure_heap *heap, tenure_heap *runtime);

/* Hook. The sample belongs to this fiber or thread of the runtime, not to the system's thread. */
TENURE_API void tenure_stack_set_fiber(tenure_stack *stack, uint64_t fiber, const char *name);

/* Hook. Names the type of an object for which tenure_alloc returned true. */
TENURE_API void tenure_set_type(tenure_heap *heap, const void *object, const char *type);

/* Hook. Replaces a sample's stack by one frame of that name: for an object that has gone to a free
 * list, from which other code will take it past the hooks. */
TENURE_API void tenure_set_site(tenure_heap *heap, const void *object, const char *name);

/* Hooks. Live samples keep their names, marked as unloaded or exited; the file's name and the
 * fiber's number are free for new use. These take a lock: call them while the world runs. */
TENURE_API void tenure_module_unloaded(tenure_heap *heap, const char *file);
TENURE_API void tenure_fiber_exited(tenure_heap *heap, uint64_t fiber);

#ifdef __cplusplus
}
#endif

#endif
