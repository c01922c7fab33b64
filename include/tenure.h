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

/* ---- Starting and stopping ---- */

typedef enum tenure_status {
    TENURE_OK = 0,
    TENURE_BAD_OPTION = 1,    /* in the struct or in TENURE_OPTIONS */
    TENURE_CANNOT_WRITE = 2,  /* the folder or a chunk */
    TENURE_NO_MEMORY = 3,     /* the system refused tenure's own mappings */
    TENURE_NOT_RECORDING = 4, /* before the start, after the stop, or in a child of vfork */
    TENURE_BUSY = 5           /* called from inside tenure, or another thread is stuck there */
} tenure_status;

/* Whether a thread of tenure's own writes the chunks. Without one, an allocating thread does. */
typedef enum tenure_background {
    TENURE_BACKGROUND_AUTO = 0, /* once the host has threads: see tenure_thread_created */
    TENURE_BACKGROUND_ALWAYS = 1,
    TENURE_BACKGROUND_NEVER = 2
} tenure_background;

/* Zero means the default. The environment variable TENURE_OPTIONS overrides these. */
typedef struct tenure_options {
    size_t struct_size;    /* set by TENURE_OPTIONS_INIT, so that the struct can grow */
    const char *directory; /* made if missing; default: tenure-recording */
    uint64_t interval;     /* mean bytes between samples, 1 for all; default: follow the budget */
    double budget_percent; /* of one core; default: 0.5 */
    double rotate_seconds; /* between chunks; default: a twentieth of the age, 10 at most */
    uint64_t max_disk;     /* bytes in the directory; default: 64 MiB */
    uint64_t max_memory;   /* bytes of tenure's own; default: 32 MiB */
    uint64_t seed;         /* default: random */
    int64_t background;    /* a tenure_background */
    uint64_t
        lasts_until_exit; /* if not 0, no tenure_stop ends the recording: for a preloaded library */
} tenure_options;

#define TENURE_OPTIONS_INIT \
    { sizeof(tenure_options), NULL, 0, 0, 0, 0, 0, 0, 0, 0 }

/* Starts recording; NULL means the defaults. If the process is being recorded already, this joins
 * that recording, which then runs until every start has had its stop. Calls malloc and dlopen. */
TENURE_API tenure_status tenure_start(const tenure_options *options);

/* Writes the last chunk and forgets all samples. A process that exits without it gets one too. */
TENURE_API tenure_status tenure_stop(void);

/* Writes a chunk now, and returns once it has its name on disk. */
TENURE_API tenure_status tenure_rotate(void);

/* Writes a chunk if one is due or `tenure dump` asked for one. For a host's idle loop. */
TENURE_API void tenure_poll(void);

/* One line on why the latest start, stop or rotation in this process failed. The next failure
 * overwrites it. */
TENURE_API const char *tenure_last_error(void);

/* ---- Heaps ---- */

typedef struct tenure_heap tenure_heap;

typedef struct tenure_heap_options {
    size_t struct_size;
} tenure_heap_options;

#define TENURE_HEAP_OPTIONS_INIT \
    { sizeof(tenure_heap_options) }

/* Hook. The heap of that name, valid for the life of the process. NULL options mean a plain
 * allocator. Returns NULL for a name that is empty or over 63 bytes, for options that this library
 * does not know, and after 256 heaps. Samples offered to a NULL heap are counted as dropped. */
TENURE_API tenure_heap *tenure_heap_open(const char *name, const tenure_heap_options *options);

/* ---- Allocations ---- */

/* State of the inline functions. Not for direct use. */
#define TENURE_FILTER_WORDS ((size_t)1 << 14)
#define TENURE_FILTER_WORD(object) (((uintptr_t)(object) >> 10) & (TENURE_FILTER_WORDS - 1))
#define TENURE_FILTER_BIT(object) (((uintptr_t)(object) >> 4) & 63)
extern TENURE_API uint64_t tenure_filter[TENURE_FILTER_WORDS];
extern TENURE_API __thread uint64_t tenure_countdown __attribute__((tls_model("initial-exec")));

/* Hook. The first half of tenure_alloc, for allocators that want a tail call: counts `size` bytes.
 * If it returns true, the thread's next call must be tenure_record_alloc with the same size. */
TENURE_INLINE bool tenure_sample_due(size_t size) {
    if (__builtin_expect(tenure_countdown <= size, 0)) {
        return true;
    }
    tenure_countdown -= size;
    return false;
}

/* Hook. The second half. `object` is NULL if the allocation failed. The stack starts at the frame
 * with the return address `caller`; NULL means the function that makes this call. Returns whether
 * the object was sampled. */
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

/* Hook. The first half of tenure_free. False means that the object is surely not a sample. */
TENURE_INLINE bool tenure_maybe_sampled(const void *object) {
    uint64_t word = __atomic_load_n(&tenure_filter[TENURE_FILTER_WORD(object)], __ATOMIC_RELAXED);
    return __builtin_expect((word >> TENURE_FILTER_BIT(object) & 1) != 0, 0);
}

/* Hook. The second half. It never waits. */
TENURE_API void tenure_record_free(tenure_heap *heap, const void *object);

/* Hook. Call before the object's memory can be reused. */
TENURE_INLINE void tenure_free(tenure_heap *heap, const void *object) {
    if (tenure_maybe_sampled(object)) {
        tenure_record_free(heap, object);
    }
}

/* Hook. The object now lives at `new_address`, and keeps its size, age and stack. For a change of
 * size, free it and allocate it again. */
TENURE_API void tenure_move(tenure_heap *heap, const void *object, const void *new_address);

/* Hook. The allocator gave the object `usable_size` bytes, more than were counted for it, and its
 * owner may now use them all. */
TENURE_API void tenure_round_up(tenure_heap *heap, const void *object, size_t usable_size);

/* ---- For hosts that replace malloc, start threads, exec or change user ---- */

/* Hook. Begins sampling where tenure_start is not yet safe: in a malloc that runs before the
 * constructors. Until tenure_start, stacks have one frame and nothing is written. */
TENURE_API void tenure_start_early(void);

/* The host has just started a thread, so a background thread no longer slows its malloc down.
 * That thread ends with the one that made this call, and so never keeps the process alive. */
TENURE_API void tenure_thread_created(void);

/* Bracket a call that a thread of tenure's would upset: unshare, setns, setuid and its kin. */
TENURE_API void tenure_background_pause(void);
TENURE_API void tenure_background_resume(void);

typedef enum tenure_ending {
    TENURE_ENDING_CALLED_OFF = 0, /* exec failed, and the recording goes on */
    TENURE_ENDING_EXIT = 1,
    TENURE_ENDING_EXEC = 2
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
