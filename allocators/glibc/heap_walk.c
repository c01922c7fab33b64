#include "allocators/glibc/heap_walk.h"

#include "base/rounding.h"
#include "platform/os.h"

#define DAMAGED "glibc's heap does not add up: it may be damaged"

typedef struct heap_walk {
    block_index *index;
    tenure_search *search;
    SCRATCH_LIST(const thread_cache *) caches; /* and the host's blocks of the same size */
} heap_walk;

/* Returns where it stopped: at `top` or at a fencepost. NULL for a size that cannot be. */
static const malloc_chunk *walk_chunks(heap_walk *walk, address_range range,
                                       const malloc_chunk *top) {
    range.start = round_up(range.start, CHUNK_STEP);
    chunk_region *region = block_index_add_region(walk->index, range);
    region->range.end = range.start;
    const malloc_chunk *each = (const malloc_chunk *)range.start;
    while (each != top && chunk_size(each) >= SMALLEST_CHUNK) {
        size_t size = chunk_size(each);
        if (size % CHUNK_STEP != 0 || (each->size_and_flags & IS_MAPPED) ||
            size > range.end - (uintptr_t)each - CHUNK_HEADER) {
            return NULL;
        }
        const malloc_chunk *next = (const malloc_chunk *)((uintptr_t)each + size);
        bool is_in_use = next->size_and_flags & BEFORE_IS_IN_USE;
        region_note_chunk(region, each, is_in_use);
        if (is_in_use && size == sizeof(thread_cache) + CHUNK_HEADER) {
            SCRATCH_APPEND(walk->caches) = (const thread_cache *)&each->link;
        }
        each = next;
    }
    return each;
}

static const char *walk_main_arena(heap_walk *walk, const malloc_arena *arena) {
    const char *has_gaps = "glibc's heap has gaps: the program calls sbrk, or brk has failed";
    if (arena->flags & IS_NOT_CONTIGUOUS) {
        return has_gaps;
    }
    uintptr_t end = (uintptr_t)arena->top + chunk_size(arena->top);
    address_range heap = {end - arena->system_bytes, end};
    if (!os_is_readable(heap.start)) {
        return DAMAGED;
    }
    tenure_search_exclude(walk->search, arena, sizeof *arena);
    tenure_search_exclude(walk->search, (const void *)heap.start, arena->system_bytes);
    const malloc_chunk *last = walk_chunks(walk, heap, arena->top);
    return last == arena->top                         ? NULL
           : last && chunk_size(last) == CHUNK_HEADER ? has_gaps
                                                      : DAMAGED;
}

static const char *walk_other_arena(heap_walk *walk, const malloc_arena *arena) {
    const heap_header *newest =
        (const heap_header *)((uintptr_t)arena->top & ~((uintptr_t)HEAP_RESERVATION - 1));
    size_t total = 0;
    for (const heap_header *heap = newest; heap; heap = heap->older) {
        if (!os_is_readable((uintptr_t)heap) || heap->arena != arena ||
            heap->size < ARCH_MIN_PAGE_SIZE || heap->size > HEAP_RESERVATION ||
            (total += heap->size) > arena->system_bytes) {
            return DAMAGED;
        }
        tenure_search_exclude(walk->search, heap, HEAP_RESERVATION);
        address_range range = {heap->older ? (uintptr_t)(heap + 1) : (uintptr_t)(arena + 1),
                               (uintptr_t)heap + heap->size};
        const malloc_chunk *last = walk_chunks(walk, range, arena->top);
        if (heap == newest ? last != arena->top : range.end - (uintptr_t)last > SMALLEST_CHUNK) {
            return DAMAGED;
        }
    }
    return total == arena->system_bytes ? NULL : DAMAGED;
}

/* Chunks in the fast bins and in the threads' caches are free, but look as if they were in use. */

static const malloc_chunk *chunk_of_bin(const block_index *index, uintptr_t address, size_t bin) {
    const malloc_chunk *found = block_index_find(index, address);
    bool fits = found && (uintptr_t)found == address &&
                chunk_size(found) == SMALLEST_CHUNK + bin * CHUNK_STEP;
    return fits ? found : NULL;
}

static const char *free_fast_bins(block_index *index, const malloc_arena *arena) {
    for (size_t bin = 0; bin < FAST_BINS; bin++) {
        for (uintptr_t next = arena->fast_bins[bin]; next;) {
            const malloc_chunk *cached = chunk_of_bin(index, next, bin);
            if (!cached) {
                return DAMAGED;
            }
            block_index_mark_free(index, cached);
            next = chunk_link(cached);
        }
    }
    return NULL;
}

/* A cache is known by its lists, which no other data imitates. Its thread may be half-way through
 * changing one, and the count is then off by one. */
static bool is_cache_list(const block_index *index, const thread_cache *cache, size_t bin) {
    size_t length = 0;
    for (uintptr_t next = cache->heads[bin]; next; length++) {
        const malloc_chunk *cached = chunk_of_bin(index, next - CHUNK_HEADER, bin);
        if (!cached || !cached->cache_key || length > cache->counts[bin]) {
            return false;
        }
        next = chunk_link(cached);
    }
    return length + 1 >= cache->counts[bin];
}

static void free_cache(block_index *index, const thread_cache *cache) {
    for (size_t bin = 0; bin < CACHE_BINS; bin++) {
        for (uintptr_t next = is_cache_list(index, cache, bin) ? cache->heads[bin] : 0; next;) {
            const malloc_chunk *cached = (const malloc_chunk *)(next - CHUNK_HEADER);
            block_index_mark_free(index, cached);
            next = chunk_link(cached);
        }
    }
}

const char *walk_arenas(block_index *index, const malloc_arena *main_arena, tenure_search *search) {
    heap_walk walk = {.index = index, .search = search};
    const char *fault = walk_main_arena(&walk, main_arena);
    for (const malloc_arena *each = main_arena->next; !fault && each != main_arena;
         each = each->next) {
        fault = walk_other_arena(&walk, each);
    }
    block_index_sort(index);
    const malloc_arena *each = main_arena;
    do {
        fault = fault ? fault : free_fast_bins(index, each);
    } while ((each = each->next) != main_arena);
    for (size_t i = 0; !fault && i < walk.caches.count; i++) {
        free_cache(index, walk.caches.items[i]);
    }
    return fault;
}
