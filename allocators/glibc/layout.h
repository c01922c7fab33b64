/* The private structures of glibc's malloc on a 64-bit processor, as far as releases share them. In
 * this folder alone, a chunk is glibc's: a block of malloc's with its header. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A block's last word overlaps the `size_before` of the next chunk, unless it is mapped. */
typedef struct malloc_chunk {
    size_t size_before;
    size_t size_and_flags;
    uintptr_t link; /* the block starts here; in a cached chunk, the next one */
} malloc_chunk;

enum { CHUNK_HEADER = 16, CHUNK_STEP = 16, SMALLEST_CHUNK = 32 };
enum { BEFORE_IS_IN_USE = 1, IS_MAPPED = 2, IS_IN_OTHER_ARENA = 4, CHUNK_FLAGS = 7 };

static inline size_t chunk_size(const malloc_chunk *each) {
    return each->size_and_flags & ~(size_t)CHUNK_FLAGS;
}

static inline uintptr_t chunk_end(const malloc_chunk *each) {
    return (uintptr_t)each + chunk_size(each);
}

enum { FAST_BINS = 10, BINS = 127, IS_NOT_CONTIGUOUS = 2 };

typedef struct arena_head {
    _Atomic uint32_t lock; /* a futex: 0 free, 1 held, 2 held with waiters */
    uint32_t flags;
} arena_head;

/* Until 2.42, this lies between the head and the body. */
typedef struct fast_bins {
    uint64_t has_chunks;
    uintptr_t heads[FAST_BINS]; /* link chunks */
} fast_bins;

typedef struct arena_body {
    const malloc_chunk *top;
    uintptr_t last_remainder;
    uintptr_t bins[BINS][2]; /* an empty one points twice at the 16 bytes before itself */
    uint32_t bin_map[4];
    arena_head *next; /* a ring */
    uintptr_t next_free, attached_threads;
    size_t system_bytes, max_system_bytes;
} arena_body;

/* An arena other than the main one has these, each aligned to its reserved size, which huge pages
 * change. The arena itself follows the header of its oldest. More fields follow, by release. */
typedef struct heap_header {
    const arena_head *arena;
    const struct heap_header *older;
    size_t size;
} heap_header;
