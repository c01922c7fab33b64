/* For a host that stands in for libc, as the preloaded library does: one that replaces malloc, maps
 * memory, starts threads, installs seccomp filters, execs or changes user. */
#ifndef TENURE_HOST_H
#define TENURE_HOST_H

#include "tenure_paths.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Hooks. Anonymous mappings make up the heap "mmap", in which only resident bytes count. Call the
 * first after the system call, and the second before it, for any whole pages. `caller` is as for
 * tenure_record_alloc. */
TENURE_API void tenure_record_mapping(const void *start, size_t size, const void *caller);
TENURE_API void tenure_record_unmapping(const void *start, size_t size);

/* Hook. As tenure_record_mapping, for the heap "thread-stack": pthread_create has just made a
 * stack, and filled in the pthread_t at `thread`. tenure finds out by itself when that stack is
 * gone. */
TENURE_API void tenure_record_thread(const void *thread, size_t stack_size, const void *caller);

/* Hook. For a heap without a tracer: the cause that reports give. If the heap has no samples
 * either, they give it as the cause of that. The text must last. */
TENURE_API void tenure_heap_set_search_obstacle(tenure_heap *heap, const char *cause);

/* Hook. For a heap that pays more than a call when a tenure_gap runs out. Its gaps then end as
 * rarely as a busy site is sampled, and quiet sites are sampled no more finely. */
TENURE_API void tenure_heap_note_costly_gaps(tenure_heap *heap);

/* For list_roots, where an allocator has a cache for each thread. Visits each live thread's copy of
 * one module's thread-local data. `own_local` is any of it in the calling thread, and the module
 * must have been loaded with the program. */
TENURE_API void
tenure_search_module_locals(tenure_search *search, const void *in_module, const void *own_local,
                            void (*visit)(void *context, const void *start, size_t size),
                            void *context);

/* Hook. Begins sampling where tenure_start is not yet safe: in a malloc that runs before the
 * constructors. Until tenure_start, stacks have one frame and nothing is written. */
TENURE_API void tenure_start_early(void);

/* Whether the option no-python is off. */
TENURE_API bool tenure_records_python(void);

/* For a library that was loaded into a running process, as by `tenure attach`. */
typedef struct tenure_late_start {
    size_t struct_size;
    const char *list; /* the options, in the form of TENURE_OPTIONS, which is not read */
    uint64_t run_id;

    /* Called once the options are taken and the folder is made, before the first sample. If it
     * returns false, the start fails with TENURE_NOT_RECORDING. */
    bool (*install_hooks)(bool watches_locks);

    /* The bytes in use in all of malloc's heap, or 0 if they cannot be had in about that time. It
     * is called before a chunk: on a thread of tenure's own, or else in a hook. It may be NULL. */
    uint64_t (*measure_malloc)(bool is_in_hook, int64_t allowed_ns);

    /* Unless the options fix the interval, it stays at or above this. */
    uint64_t least_interval;

    bool leaves_out_children; /* a result: whether the options say so */
} tenure_late_start;

/* Starts a recording that no tenure_stop ends, and whose reports allow for the memory from before.
 * Fails with TENURE_BUSY if there is one already. */
TENURE_API tenure_status tenure_attach(tenure_late_start *start);

/* As the last tenure_stop, for any recording, however many starts it has had. The calling thread
 * need not be at a runtime's safe point, but must hold none of the allocator's locks. */
TENURE_API tenure_status tenure_detach(void);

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

/* Hooks, safe after vfork. The first has the report say that `program` runs unrecorded. `cause` is
 * a word such as "static", or NULL to take back what this process has just said. Before a recording
 * has started, it goes by TENURE_OPTIONS. The second is NULL unless chunks go to a folder. */
TENURE_API void tenure_note_escape(const char *program, const char *cause);
TENURE_API const char *tenure_recording_folder(void);

/* Call while still privileged, before becoming `user` for good. Moves this process's chunks to a
 * folder that the user can write. */
TENURE_API tenure_status tenure_hand_over(uint32_t user);

#ifdef __cplusplus
}
#endif

#endif
