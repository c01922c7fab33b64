/* Who holds a heap's samples: the search for paths from its roots.
 *
 * The search runs in a copy-on-write clone of the process, where only the calling thread exists and
 * every lock stays as it was: a tracer must not call malloc or stdio there. If it crashes or hangs,
 * only that answer is lost. */
#ifndef TENURE_PATHS_H
#define TENURE_PATHS_H

#include "tenure.h"

#ifdef __cplusplus
extern "C" {
#endif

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

/* For list_references. The block at that address, as it was given to tenure_alloc, is the object's
 * own memory: the block that it lies in, or a buffer with no header, such as a list's elements. It
 * is then held as the object is, and no callback is asked about it. */
TENURE_API void tenure_search_block(tenure_search *search, const void *block);

/* For list_roots. The tracer may miss references, so what it does not reach is unknown. */
TENURE_API void tenure_search_is_partial(tenure_search *search);

/* For list_roots. Visits the heap's live samples. */
TENURE_API void tenure_search_samples(tenure_search *search,
                                      void (*visit)(void *context, const void *block, size_t size),
                                      void *context);

/* As tenure_search_root and tenure_search_reference with find_object, for each aligned word of a
 * range. */
TENURE_API void tenure_search_root_range(tenure_search *search, const char *name, const void *start,
                                         size_t size);
TENURE_API void tenure_search_scan(tenure_search *search, const void *start, size_t size);

enum { TENURE_ROOTS_GLOBALS = 1, TENURE_ROOTS_THREADS = 2, TENURE_ROOTS_MAPPINGS = 4 };

/* For list_roots, with find_object. Takes those parts of the process for roots, and names them: the
 * modules' data, the threads' stacks and thread-local data, and all other memory. */
TENURE_API void tenure_search_process(tenure_search *search, unsigned parts);

/* For list_roots. No root lies in this range: for the heap's own memory and bookkeeping. */
TENURE_API void tenure_search_exclude(tenure_search *search, const void *start, size_t size);

/* Whether it has been left out so far. tenure's own tables are, from the start. */
TENURE_API bool tenure_search_is_excluded(tenure_search *search, const void *address);

/* For list_roots. The same for the stacks of the threads whose names start so. */
TENURE_API void tenure_search_exclude_threads(tenure_search *search, const char *name_prefix);

/* For list_roots. The roots so far get all that they reach, even if a later one is nearer. */
TENURE_API void tenure_search_follow(tenure_search *search);

/* The heap cannot be trusted: its samples' reach is unknown, and the report gives the reason. */
TENURE_API void tenure_search_give_up(tenure_search *search, const char *reason);

#ifdef __cplusplus
}
#endif

#endif
