/* One breadth-first search from a heap's roots, in the clone.
 *
 * The queue is never emptied: each entry names the one that it was reached from, so it is the tree
 * of shortest paths too. Roots come in ranks, each followed to its end before the next is listed,
 * so that an object is attributed to a global rather than to a stack that points at it for a
 * moment. Doubtful pointers come last, and what they reach is neither held nor lost. */
#pragma once

#include <tenure_paths.h>

#include "holders/answer.h"
#include "holders/clone/written_memory.h"
#include "holders/reference_list.h"
#include "holders/thread_snapshot.h"
#include "platform/libc.h"

typedef struct found_root {
    root_kind kind;
    uint32_t name;
    uintptr_t address;      /* of a global's word */
    uintptr_t other_global; /* another global's, which points at the same object; or 0 */
    uint32_t number;        /* in the answer, once it is there */
} found_root;

/* A sample to be accounted for. */
typedef struct search_target {
    uintptr_t address;
    uint64_t size, stack_id;
    int thread; /* the kernel's id of the one that allocated it: 0 if gone, -1 if unknown */
    sample_chain *chain;

    uintptr_t object; /* that it lies in; 0 if the heap knows of none */
    uint32_t place;   /* one more than the object's in the queue; 0 if it was not reached */
} search_target;

typedef SCRATCH_LIST(search_target) search_targets;

/* What the searches of all heaps share. */
typedef struct host_image {
    search_answer *answer;
    const thread_snapshot *snapshot;
    written_memory memory;
    SCRATCH_LIST(libc_thread) threads;
    bool knows_memory, knows_threads;
    SCRATCH_LIST(address_range) own_memory; /* where tenure keeps the samples' addresses */
    number_map texts;                       /* by their hashes */
} host_image;

struct tenure_search {
    host_image *host;
    const tenure_tracer *tracer;
    uint16_t heap_id;
    bool is_collected;
    search_targets targets;
    number_map targets_by_object; /* one more than the place of the object's first */
    const char *problem;

    reference_list queue;
    size_t followed;
    size_t surely_reached; /* the entries from here on hang from doubtful pointers */
    address_set reached;
    SCRATCH_LIST(uintptr_t) doubtful_pointers;
    SCRATCH_LIST(found_root) roots;
    SCRATCH_LIST(struct {
        uintptr_t object;
        found_root root;
    })
    inner_roots; /* that point inside an object, and so yield to one that points at its start */
    address_set rooted;                     /* the objects that a root points at */
    SCRATCH_LIST(reference) second_holders; /* of those objects: like objects, and globals */
    number_map joins; /* by those objects: one more than the place of the holder that counts */

    SCRATCH_LIST(address_range) excluded;
    size_t sorted_exclusions;

    /* Where the pointers that are being listed come from. */
    reference source;
    enum { FROM_OBJECT, FROM_ROOTS, FROM_STALE_MEMORY } source_kind;
    found_root root;

    /* If set, gets the objects in place of the queue. */
    void (*divert)(void *context, uintptr_t object);
    void *divert_context;
};

/* Set the fields up to `targets`. Fills in the targets' chains and the heap's outcome. */
void search_heap(tenure_search *search);

/* Each text is in the answer once. */
uint32_t search_text(tenure_search *search, const char *text);

/* Takes the written words of the range, less what is excluded, for roots of that kind. */
void search_scan_roots(tenure_search *search, address_range range, root_kind kind, uint32_t name);

/* The same for memory that is no longer in use, where a pointer may still have left a trace. */
void search_scan_stale(tenure_search *search, address_range range);

bool are_of_one_kind(const tenure_search *search, uintptr_t first, uintptr_t second);

/* Attaches each object that a root points at to a like one that points at it too, if any. The queue
 * is then still a tree, but a holder can come after what it holds. */
void join_runs(tenure_search *search);
reference joined_reference_at(const tenure_search *search, uint32_t place);

/* Changes a lost sample to unsure, unless there are more like it than registers could hold. */
void doubt_what_registers_could_hold(tenure_search *search);

/* Builds one for each target that is held. Takes time in proportion to the queue, however long the
 * chains. */
void build_chains(tenure_search *search);
