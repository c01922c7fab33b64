/* The search marks the clone's copy of the heap by itself, with no collection and no lock. So it
 * runs no finalizer, and works from any thread. What it does not reach is garbage. */
#include "adapters/boehm/tracer.h"

#include <stdatomic.h>
#include <tenure_paths.h>

#include "holders/clone/scratch.h"

enum { KIND_UNCOLLECTABLE = 2, KIND_ATOMIC_UNCOLLECTABLE = 3, MAX_KINDS = 64, MAX_RANGES = 2048 };

static struct {
    __typeof__(GC_get_kind_and_size) *kind_and_size;
    __typeof__(GC_enumerate_reachable_objects_inner) *visit_marked;
    __typeof__(GC_clear_mark_bit) *clear_mark;
} libgc;

/* A ring of the ranges that libgc has scanned as roots. Their bits are inverted, or libgc would
 * take this ring for pointers too. */

static struct {
    address_range ranges[MAX_RANGES];
    _Atomic size_t count;
    size_t count_at_start;
    size_t first_of_last_collection;
} pushed;

INTERPOSED void GC_push_all(void *start, void *end) {
    pushed.ranges[pushed.count++ % MAX_RANGES] =
        (address_range){~(uintptr_t)start, ~(uintptr_t)end};
    NEXT(GC_push_all)(start, end);
}

/* A partial collection pushes only what has changed, and sends no GC_EVENT_START. */
void tracer_note_event(GC_EventType event) {
    if (event == GC_EVENT_START) {
        pushed.count_at_start = pushed.count;
    } else if (event == GC_EVENT_END) {
        pushed.first_of_last_collection = pushed.count_at_start;
    }
}

/* libgc scans the ranges that were added too, but past that hook if it was linked with -Bsymbolic.
 * These are inverted likewise, and a place whose end is 0 is free. */

static struct { _Atomic uintptr_t start, end; } added[MAX_RANGES];

INTERPOSED void GC_add_roots(void *start, void *end) {
    bool is_noted = share_a_module(NEXT(GC_add_roots), CALLER);
    for (size_t i = 0; i < MAX_RANGES && !is_noted; i++) {
        uintptr_t found = 0;
        if (atomic_compare_exchange_strong(&added[i].end, &found, ~(uintptr_t)0)) {
            added[i].start = ~(uintptr_t)start;
            added[i].end = ~(uintptr_t)end;
        }
        is_noted = added[i].start == ~(uintptr_t)start && added[i].end == ~(uintptr_t)end;
    }
    NEXT(GC_add_roots)(start, end);
}

static void forget_added_within(uintptr_t start, uintptr_t end) {
    for (size_t i = 0; i < MAX_RANGES; i++) {
        if (added[i].end && ~added[i].start >= start && ~added[i].end <= end && ~added[i].end) {
            added[i].end = 0;
        }
    }
}

INTERPOSED void GC_remove_roots(void *start, void *end) {
    forget_added_within((uintptr_t)start, (uintptr_t)end);
    NEXT(GC_remove_roots)(start, end);
}

INTERPOSED void GC_clear_roots(void) {
    forget_added_within(0, UINTPTR_MAX);
    NEXT(GC_clear_roots)();
}

static void list_range(tenure_search *search, address_range hidden) {
    if (hidden.end && ~hidden.start < ~hidden.end) {
        tenure_search_root_range(search, "a range that the program gave the collector",
                                 (const void *)~hidden.start, hidden.start - hidden.end);
    }
}

static void list_given_ranges(tenure_search *search) {
    for (size_t i = 0; i < MAX_RANGES; i++) {
        list_range(search, (address_range){added[i].start, added[i].end});
    }
    for (size_t i = pushed.count;
         i-- > pushed.first_of_last_collection && i + MAX_RANGES >= pushed.count;) {
        list_range(search, pushed.ranges[i % MAX_RANGES]);
    }
    tenure_search_follow(search);
}

/* The host's own mark procedures, which know of pointers outside the heap, such as a VM's stack. */

static GC_mark_proc procedures[GC_MAX_MARK_PROCS];
static GC_word descriptors[MAX_KINDS];

INTERPOSED unsigned GC_new_proc(GC_mark_proc procedure) {
    unsigned index = NEXT(GC_new_proc)(procedure);
    procedures[index % GC_MAX_MARK_PROCS] = procedure;
    return index;
}

INTERPOSED unsigned GC_new_kind(void **free_list, GC_word descriptor, int adds_size, int clears) {
    unsigned kind = NEXT(GC_new_kind)(free_list, descriptor, adds_size, clears);
    descriptors[kind % MAX_KINDS] = descriptor;
    return kind;
}

static GC_mark_proc procedure_for(GC_word descriptor) {
    return (descriptor & GC_DS_TAGS) == GC_DS_PROC
               ? procedures[(descriptor >> GC_DS_TAG_BITS) % GC_MAX_MARK_PROCS]
               : NULL;
}

/* Filled in the clone alone: the objects with a procedure that have been reached. */
static SCRATCH_LIST(void *) awaiting_procedure;

static void clear_mark(void *object, size_t size, void *unused) {
    (void)size;
    (void)unused;
    libgc.clear_mark(object);
}

static void list_as_marked_by_host(void *object, size_t size, void *search) {
    (void)size;
    tenure_search_root(search, "the runtime's own marking, such as of its VM stack", object);
}

/* Clears the marks and runs the procedures. Whatever is marked then is what they refer to. */
static void list_what_procedures_mark(tenure_search *search) {
    enum { MAX_ROUNDS = 4, MARK_STACK_SIZE = 64 << 20 };
    for (int round = 0; round < MAX_ROUNDS && awaiting_procedure.count > 0; round++) {
        char *stack = scratch_map(MARK_STACK_SIZE);
        libgc.visit_marked(clear_mark, NULL);
        while (awaiting_procedure.count > 0) {
            void *object = awaiting_procedure.items[--awaiting_procedure.count];
            GC_word descriptor = descriptors[libgc.kind_and_size(object, NULL) % MAX_KINDS];
            procedure_for(descriptor)(object, (struct GC_ms_entry *)stack,
                                      (struct GC_ms_entry *)(stack + MARK_STACK_SIZE),
                                      descriptor >> (GC_DS_TAG_BITS + GC_LOG_MAX_MARK_PROCS));
        }
        libgc.visit_marked(list_as_marked_by_host, search);
        tenure_search_follow(search);
    }
}

/* The tracer */

static void list_if_uncollectable(void *object, size_t size, void *search) {
    (void)size;
    int kind = libgc.kind_and_size(object, NULL);
    if (kind == KIND_UNCOLLECTABLE || kind == KIND_ATOMIC_UNCOLLECTABLE) {
        tenure_search_root(search, "an uncollectable object", object);
    }
}

static void list_roots(void *unused, tenure_search *search) {
    (void)unused;
    tenure_search_exclude(search, (const void *)collector.libgc.start,
                          collector.libgc.end - collector.libgc.start);
    tenure_search_exclude_threads(search, "GC-marker-");
    tenure_search_process(search, TENURE_ROOTS_GLOBALS | TENURE_ROOTS_THREADS);
    list_given_ranges(search);
    libgc.visit_marked(list_if_uncollectable, search);
    tenure_search_follow(search);
    list_what_procedures_mark(search);
}

static void list_references(void *unused, tenure_search *search, const void *object) {
    (void)unused;
    size_t size = 0;
    int kind = libgc.kind_and_size(object, &size);
    if (kind != GC_I_PTRFREE && kind != KIND_ATOMIC_UNCOLLECTABLE) {
        tenure_search_scan(search, object, size);
    }
    if (procedure_for(descriptors[kind % MAX_KINDS])) {
        SCRATCH_APPEND(awaiting_procedure) = (void *)object;
    }
}

static size_t measure(void *unused, const void *object, const char **type) {
    (void)unused;
    (void)type;
    return collector.size(object);
}

static const void *find_object(void *unused, const void *address, bool *is_doubtful) {
    (void)unused;
    *is_doubtful = false;
    return collector.base((void *)address);
}

void set_up_tracer(void) {
    libgc.kind_and_size = HELPER(GC_get_kind_and_size);
    libgc.visit_marked = HELPER(GC_enumerate_reachable_objects_inner);
    libgc.clear_mark = HELPER(GC_clear_mark_bit);
    if (libgc.kind_and_size && libgc.visit_marked && libgc.clear_mark) {
        tenure_heap_set_tracer(collector.heap,
                               &(tenure_tracer){.struct_size = sizeof(tenure_tracer),
                                                .list_roots = list_roots,
                                                .list_references = list_references,
                                                .measure = measure,
                                                .find_object = find_object});
    }
}
