/* The little of jemalloc 5's private metadata that its queries do not give away: where it lies,
 * where in its first page a large block starts, and which of a slab's blocks are free. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    RECORD_ALIGNMENT = 64,
    ARENA_BITS = 0xfff,             /* all set in the record of a metadata block */
    LOOKUP_KEY_ALIGNMENT = 1 << 30, /* of the addresses by which a thread caches its look-ups */
};

/* Any of them is set while an extent is free. */
static inline uint64_t state_bits(bool is_5_3_or_later) {
    return is_5_3_or_later ? 7 << 17 : 3 << 16;
}

typedef struct extent_record {
    uint64_t bits;
    uintptr_t start; /* that of its first block */
    size_t size;     /* with a serial number in the bits below a page */
    uintptr_t links[5];
} extent_record;

/* In a slab, a bit for each block follows the record, and is set while the block is free. */
static inline const uint64_t *free_bits_of(const extent_record *slab) {
    return (const uint64_t *)(slab + 1);
}

/* It heads a mapping that holds records, and jemalloc's other bookkeeping. */
typedef struct metadata_block {
    size_t size;
    const struct metadata_block *next;
    extent_record unused_end;
} metadata_block;
