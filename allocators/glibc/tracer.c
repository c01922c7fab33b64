/* Lets the search through glibc's heap. */
#include "allocators/allocator.h"
#include "allocators/glibc/arenas.h"
#include "allocators/glibc/caches.h"
#include "allocators/glibc/heap_walk.h"
#include "allocators/glibc/mapped_blocks.h"
#include "allocators/glibc/usage.h"
#include "platform/libc.h"

/* Filled in the clone alone. */
static block_index blocks;

static const char *freeze(void *unused) {
    (void)unused;
    return arenas_lock();
}

static void thaw(void *unused) {
    (void)unused;
    arenas_unlock();
}

static void list_roots(void *unused, tenure_search *search) {
    (void)unused;
    const arena_head *first = arenas_first();
    const char *fault = first ? walk_arenas(&blocks, first, search)
                              : "a thread made a new arena at that very moment";
    fault = fault ? fault : free_cached_chunks(&blocks, first, search);
    if (fault) {
        tenure_search_give_up(search, fault);
        return;
    }
    arenas_unlock();
    add_mapped_blocks(&blocks, search);
    tenure_search_exclude(search, &blocks, sizeof blocks);
    tenure_search_process(search,
                          TENURE_ROOTS_GLOBALS | TENURE_ROOTS_THREADS | TENURE_ROOTS_MAPPINGS);
}

static size_t measure(void *unused, const void *block, const char **type) {
    (void)unused;
    (void)type;
    const malloc_chunk *header = (const malloc_chunk *)((const char *)block - CHUNK_HEADER);
    return header->size_and_flags & IS_MAPPED ? mapping_end(header) - (uintptr_t)block
                                              : chunk_size(header) - sizeof(size_t);
}

static void list_references(void *unused, tenure_search *search, const void *block) {
    tenure_search_scan(search, block, measure(unused, block, NULL));
}

/* A block's last word has the address of the next chunk. The links of free lists have that value
 * too, and linger in memory that is used again. */
static const void *find_object(void *unused, const void *address, bool *is_doubtful) {
    (void)unused;
    const malloc_chunk *owner = block_index_find(&blocks, (uintptr_t)address - CHUNK_HEADER);
    if (!owner) {
        return NULL;
    }
    *is_doubtful = (uintptr_t)address >= (uintptr_t)owner + chunk_size(owner);
    return &owner->link;
}

static void list_block(void *search, const malloc_chunk *in_use) {
    tenure_search_reference(search, NULL, &in_use->link);
}

static void list_objects(void *unused, tenure_search *search) {
    (void)unused;
    block_index_visit(&blocks, list_block, search);
}

static bool serves(const void *malloc_function) {
    return share_a_module(malloc_function, libc_own_address());
}

const allocator glibc_allocator = {serves,
                                   glibc_used_bytes,
                                   {.struct_size = sizeof(tenure_tracer),
                                    .list_roots = list_roots,
                                    .list_references = list_references,
                                    .measure = measure,
                                    .find_object = find_object,
                                    .list_objects = list_objects,
                                    .freeze = freeze,
                                    .thaw = thaw}};
