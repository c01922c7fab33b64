/* Lets the search through jemalloc's heap. Nothing is frozen: other threads may be half-way through
 * changing an extent, but not one that has blocks in use. */
#include <tenure_host.h>

#include "allocators/allocator.h"
#include "allocators/jemalloc/extents.h"
#include "allocators/jemalloc/layout.h"

/* Filled in the clone alone. */
static extent_list extents;
static address_set caches;

static const void *find_object(void *unused, const void *address, bool *is_doubtful) {
    (void)unused;
    (void)is_doubtful;
    const extent *owner = extent_at(&extents, (uintptr_t)address);
    const void *block =
        owner ? block_in_use(owner, ((uintptr_t)address - owner->start) / owner->block_size) : NULL;
    return block && (block == address || !address_set_has(&caches, (uintptr_t)block)) ? block
                                                                                      : NULL;
}

/* A thread's cache is a block like the program's, and still lists the blocks that it has handed
 * out. The thread has a pointer into it for each size class, and leaves copies on its stack. Those
 * outlast a cache that is turned off, so a pointer to the block's start still counts. */
static void note_cache(const void *const *locals, size_t count) {
    enum { MIN_CLASSES = 16 };
    const void *last = NULL;
    size_t pointers = 0;
    for (size_t i = 0; i < count; i++) {
        const void *block = find_object(NULL, locals[i], NULL);
        pointers = !block ? pointers : block == last ? pointers + 1 : 1;
        last = block ? block : last;
        if (pointers == MIN_CLASSES) {
            address_set_add(&caches, (uintptr_t)last);
        }
    }
}

/* Not all of the thread-local data, since jemalloc may be only a part of its library. */
static void leave_out_bookkeeping(void *search, const void *start, size_t size) {
    const void *const *locals = start;
    size_t count = size / sizeof *locals;
    note_cache(locals, count);
    for (size_t i = 0; i < count; i++) {
        uintptr_t word = (uintptr_t)locals[i];
        if (word && (word % LOOKUP_KEY_ALIGNMENT == 0 || address_set_has(&caches, word))) {
            tenure_search_exclude(search, &locals[i], sizeof *locals);
        }
    }
}

static void list_roots(void *unused, tenure_search *search) {
    (void)unused;
    jemalloc_facts facts;
    const char *fault = queries_begin(&facts);
    fault = fault ? fault : find_extents(&extents, &facts, search);
    if (fault) {
        tenure_search_give_up(search, fault);
        return;
    }
    tenure_search_module_locals(search, facts.code, facts.own_local, leave_out_bookkeeping, search);
    tenure_search_exclude_threads(search, "jemalloc_bg_thd");
    tenure_search_process(search,
                          TENURE_ROOTS_GLOBALS | TENURE_ROOTS_THREADS | TENURE_ROOTS_MAPPINGS);
}

static size_t measure(void *unused, const void *block, const char **type) {
    (void)unused;
    (void)type;
    return extent_at(&extents, (uintptr_t)block)->block_size;
}

static void list_references(void *unused, tenure_search *search, const void *block) {
    tenure_search_scan(search, block, measure(unused, block, NULL));
}

static void list_objects(void *unused, tenure_search *search) {
    (void)unused;
    for (const extent *each = extents.items; each < extents.items + extents.count; each++) {
        for (size_t number = 0; number < each->blocks; number++) {
            const void *block = block_in_use(each, number);
            if (!address_set_has(&caches, (uintptr_t)block)) {
                tenure_search_reference(search, NULL, block);
            }
        }
    }
}

const allocator jemalloc_allocator = {is_jemalloc,
                                      jemalloc_used_bytes,
                                      {.struct_size = sizeof(tenure_tracer),
                                       .list_roots = list_roots,
                                       .list_references = list_references,
                                       .measure = measure,
                                       .find_object = find_object,
                                       .list_objects = list_objects}};
