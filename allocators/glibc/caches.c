#include "allocators/glibc/caches.h"

#include <errno.h>
#include <tenure_host.h>

#include "allocators/glibc/arenas.h"
#include "platform/libc.h"

#define UNKNOWN_LISTS "glibc's lists of free blocks are damaged, or laid out in an unknown way"

enum { SMALL_BINS = 64, SAFE_LINKING_SHIFT = 12 };

typedef struct free_list {
    uintptr_t head;
    size_t bin;        /* a small one has the chunk size 32 + 16 × this */
    size_t link_bias;  /* from a chunk's address to what links to it */
    size_t most_links; /* beyond which it must be a circle */
    bool is_scrambled; /* as since 2.32 */
} free_list;

static uintptr_t link_after(const malloc_chunk *cached, free_list list) {
    return cached->link ^ (list.is_scrambled ? (uintptr_t)&cached->link >> SAFE_LINKING_SHIFT : 0);
}

static bool is_whole(const block_index *index, free_list list) {
    for (uintptr_t link = list.head; link;) {
        const malloc_chunk *cached = block_index_find(index, link - list.link_bias);
        size_t bin = cached ? (chunk_size(cached) - SMALLEST_CHUNK) / CHUNK_STEP : 0;
        if (!cached || (uintptr_t)cached != link - list.link_bias || list.most_links-- == 0 ||
            (list.bin < SMALL_BINS ? bin != list.bin : bin < SMALL_BINS)) {
            return false;
        }
        link = link_after(cached, list);
    }
    return true;
}

/* A list ends in 0 in only one of the two encodings. False if it is whole in neither. */
static bool free_chunks_of(block_index *index, free_list list) {
    list.is_scrambled = !is_whole(index, list);
    if (list.is_scrambled && !is_whole(index, list)) {
        return false;
    }
    for (uintptr_t link = list.head; link;) {
        const malloc_chunk *cached = (const malloc_chunk *)(link - list.link_bias);
        block_index_mark_free(index, cached);
        link = link_after(cached, list);
    }
    return true;
}

static bool free_fast_bins(block_index *index, const arena_head *arena) {
    const fast_bins *bins = arena_fast_bins(arena);
    size_t most = arena_body_of(arena)->system_bytes / SMALLEST_CHUNK;
    bool are_whole = true;
    for (size_t bin = 0; bins && bin < FAST_BINS; bin++) {
        are_whole &= free_chunks_of(index, (free_list){bins->heads[bin], bin, .most_links = most});
    }
    return are_whole;
}

/* A thread's cache has a count for each bin, and then a list for each. Its size tells which kind it
 * is. The counts are not needed, and their meaning has changed. */
static const struct cache_kind {
    size_t bins, count_size;
} cache_kinds[] = {{SMALL_BINS, 1}, {SMALL_BINS, 2} /* 2.30 */, {SMALL_BINS + 12, 2} /* 2.42 */};

static size_t size_of_cache(const struct cache_kind *kind) {
    return kind->bins * (kind->count_size + sizeof(uintptr_t));
}

/* Its thread may be half-way through changing one list, which then stays as if in use. */
static bool free_cache(block_index *index, const malloc_chunk *cache) {
    enum { MAX_SLACK = 2 * SMALLEST_CHUNK };
    for (size_t i = 0; i < sizeof cache_kinds / sizeof *cache_kinds; i++) {
        const struct cache_kind *kind = &cache_kinds[i];
        if (chunk_size(cache) - size_of_cache(kind) < MAX_SLACK) {
            const uintptr_t *heads = &cache->link + kind->bins * kind->count_size / sizeof *heads;
            size_t broken = 0;
            for (size_t bin = 0; bin < kind->bins; bin++) {
                broken += !free_chunks_of(
                    index, (free_list){heads[bin], bin, CHUNK_HEADER, .most_links = UINT16_MAX});
            }
            return broken <= 1;
        }
    }
    return false;
}

typedef struct cache_scan {
    block_index *index;
    bool are_all_known;
} cache_scan;

/* Of the blocks that libc's own thread-local data points at, the cache is the large one. */
static void free_cache_of_thread(void *context, const void *locals, size_t size) {
    cache_scan *scan = context;
    const uintptr_t *words = locals;
    bool has_large_block = false;
    for (size_t i = 0; i < size / sizeof *words; i++) {
        const malloc_chunk *found = block_index_find(scan->index, words[i]);
        if (found && words[i] == (uintptr_t)&found->link &&
            chunk_size(found) >= size_of_cache(cache_kinds)) {
            has_large_block = true;
            if (free_cache(scan->index, found)) {
                return;
            }
        }
    }
    scan->are_all_known &= !has_large_block;
}

const char *free_cached_chunks(block_index *index, const arena_head *main_arena,
                               tenure_search *search) {
    cache_scan scan = {index, true};
    const arena_head *each = main_arena;
    do {
        scan.are_all_known &= free_fast_bins(index, each);
    } while ((each = arena_body_of(each)->next) != main_arena);
    tenure_search_module_locals(search, libc_own_address(), &errno, free_cache_of_thread, &scan);
    return scan.are_all_known ? NULL : UNKNOWN_LISTS;
}
