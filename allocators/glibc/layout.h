/* The private structures of glibc's malloc on a 64-bit processor. In this folder alone, a chunk is
 * glibc's: a block of malloc's with its header. */
#pragma once

#include <stddef.h>

#include "allocators/arena_shape.h"

/* A block's last word overlaps the `size_before` of the next chunk, unless it is mapped. */
typedef struct malloc_chunk {
    size_t size_before;
    size_t size_and_flags;
    uintptr_t link;      /* the block starts here; in a cached chunk, the next one, scrambled */
    uintptr_t cache_key; /* not 0 while it is in a thread's cache */
} malloc_chunk;

enum { CHUNK_HEADER = 16, CHUNK_STEP = 16, SMALLEST_CHUNK = 32, SAFE_LINKING_SHIFT = 12 };
enum { BEFORE_IS_IN_USE = 1, IS_MAPPED = 2, CHUNK_FLAGS = 7 };

static inline size_t chunk_size(const malloc_chunk *each) {
    return each->size_and_flags & ~(size_t)CHUNK_FLAGS;
}

static inline uintptr_t chunk_link(const malloc_chunk *cached) {
    return cached->link ^ (uintptr_t)&cached->link >> SAFE_LINKING_SHIFT;
}

enum { FAST_BINS = 10, BINS = 127, IS_NOT_CONTIGUOUS = 2 };

typedef struct malloc_arena {
    _Atomic uint32_t lock; /* a futex: 0 free, 1 held, 2 held with waiters */
    uint32_t flags;
    uint64_t has_fast_chunks;
    uintptr_t fast_bins[FAST_BINS]; /* link chunks */
    const malloc_chunk *top;
    uintptr_t last_remainder;
    uintptr_t bins[BINS][2]; /* an empty one points twice at the 16 bytes before itself */
    uint32_t bin_map[4];
    struct malloc_arena *next; /* a ring */
    uintptr_t next_free, attached_threads;
    size_t system_bytes, max_system_bytes;
} malloc_arena;

/* An arena other than the main one has these, each aligned to its reserved size. The arena itself
 * follows the header of its oldest. */
typedef struct heap_header {
    const malloc_arena *arena;
    const struct heap_header *older;
    size_t size;
    size_t unused[3];
} heap_header;

enum { CACHE_BINS = 64 };

typedef struct thread_cache {
    uint16_t counts[CACHE_BINS];
    uintptr_t heads[CACHE_BINS]; /* link blocks, of the chunk size 32 + 16 × the index */
} thread_cache;

_Static_assert(sizeof(malloc_arena) == 2200 && sizeof(heap_header) == 48, "as in glibc");
