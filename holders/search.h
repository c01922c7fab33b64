/* One search from a heap's roots, in the clone.
 *
 * The queue is never emptied: each entry names the one that it was reached from, so it is the tree
 * of paths too. Roots come in ranks, each followed before the next is listed, so that an object is
 * attributed to a global rather than to a stack that points at it for a moment. A word that may be
 * stale waits until all that are less in doubt have been followed. Doubtful pointers, as the tracer
 * calls them, come last, and what they reach is neither held nor lost. */
#pragma once

#include <tenure_paths.h>

#include "holders/answer.h"
#include "holders/clone/written_memory.h"
#include "holders/families.h"
#include "holders/reference_list.h"
#include "holders/thread_snapshot.h"
#include "platform/libc.h"

typedef struct found_root {
    root_kind kind;
    uint32_t name;
    uintptr_t address;      /* of a global's word */
    uintptr_t other_global; /* another global's, which points at the same object; or 0 */
    uint32_t number;        /* in the answer, once it is there */
    bool is_exact;          /* the tracer named the object itself */
    uint32_t origin;        /* a hash, which all words of one variable share */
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
    tenure_search *malloc_search;           /* once it has succeeded */
    number_map texts;                       /* by their hashes */
} host_image;

struct tenure_search {
    host_image *host;
    const tenure_tracer *tracer;
    uint16_t heap_id;
    bool is_collected, is_partial;
    search_targets targets;
    number_map targets_by_block;  /* one more than the place, once a tracer has named a block */
    number_map targets_by_object; /* one more than the place of the object's first */
    const char *problem;
    struct root_namer *namer;

    reference_list queue;
    size_t followed;
    size_t surely_reached; /* the entries from here on hang from doubtful pointers */
    address_set reached;
    SCRATCH_LIST(uintptr_t) doubtful_pointers;
    SCRATCH_LIST(found_root) roots;
    SCRATCH_LIST(struct {
        uintptr_t object;
        uintptr_t value;
        found_root root;
    })
    inner_roots; /* that point inside an object, and so yield to one that points at its start */
    address_set rooted; /* the objects that a root points at */
    SCRATCH_LIST(struct {
        reference link;
        found_pointer pointer; /* all zero for a global's */
    })
    second_holders;   /* of those objects: like objects, and globals */
    number_map joins; /* by those objects: one more than the place of the holder that counts */
    number_map tops;  /* by one more than a root that gave way: one more than the one that won */

    family_table families;
    struct {
        packed_list holders; /* their places in the queue */
        size_t followed;
    } waiting[DOUBT_LEVELS]; /* by their least doubtful pointer that has not been followed */
    address_set sharers;     /* by place_key: those that point into what others have reached */
    address_set on_paths;    /* the samples, and the ends of each family on the way to them */
    number_map rivals[2];    /* by those objects: one more than a root that reaches them too */

    SCRATCH_LIST(address_range) excluded;
    size_t sorted_exclusions;

    /* Where the pointers that are being listed come from. */
    reference source;
    enum { FROM_OBJECT, FROM_ROOTS, FROM_STALE_MEMORY } source_kind;
    found_root root;
    bool roots_have_stale_buffers;
    struct object_scan {
        enum { SCAN_FIRST, SCAN_AGAIN, SCAN_FOR_RIVALS } purpose;
        int most_doubt;    /* of the pointers to follow */
        int waiting_doubt; /* the least of the others */
        uint32_t own_holder;
        object_kind kind;
    } scan;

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

/* As tenure_search_follow, but suspect pointers go on waiting. */
void search_follow_credible(tenure_search *search);

/* Has the tracer list the references of the object at that place in the queue. */
void search_scan_object(tenure_search *search, uint32_t place, int purpose, int most_doubt);

/* A place in the queue, as a key of sets and maps. */
static inline uintptr_t place_key(uint32_t place) {
    return ((uintptr_t)place + 1) * sizeof(uintptr_t);
}

/* Attaches each object that a root points at to a like one that points at it too, if any. The queue
 * is then still a tree, but a holder can come after what it holds. */
void join_runs(tenure_search *search);
reference joined_reference_at(const tenure_search *search, uint32_t place);
uint32_t root_after_joins(const tenure_search *search, uint32_t root);

/* Finds the other roots from which a credible pointer leads to an object in `on_paths`. */
void find_rivals(tenure_search *search);
void note_rival(tenure_search *search, uintptr_t object, const found_pointer *pointer);

/* One that is as telling as `root`, and is not its variable; or NULL. */
found_root *rival_for(const tenure_search *search, uintptr_t object, const found_root *root);

/* Changes a lost sample to unsure, unless there are more like it than registers could hold. */
void doubt_what_registers_could_hold(tenure_search *search);

/* Builds one for each target that is held. Takes time in proportion to the queue, however long the
 * chains. */
void build_chains(tenure_search *search);
