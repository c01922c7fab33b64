/* From any address to the block of jemalloc's that it lies in. */
#pragma once

#include <tenure_paths.h>

#include "allocators/jemalloc/queries.h"
#include "holders/clone/scratch.h"

typedef struct extent {
    address_range pages;
    uintptr_t start; /* of its first block */
    size_t block_size, blocks;
    const uint64_t *free_bits; /* NULL if any block may be in use */
} extent;

/* By address. All zero is empty. */
typedef SCRATCH_LIST(extent) extent_list;

/* Also keeps the extents and the metadata from being taken for roots. Returns NULL, or what is
 * wrong. */
const char *find_extents(extent_list *extents, const jemalloc_facts *facts, tenure_search *search);

/* NULL if there is none. */
const extent *extent_at(const extent_list *extents, uintptr_t address);

/* Its block of that number, or NULL if that is free or past the last. */
static inline const void *block_in_use(const extent *owner, size_t number) {
    bool is_free = number >= owner->blocks ||
                   (owner->free_bits && owner->free_bits[number / 64] >> number % 64 & 1);
    return is_free ? NULL : (const void *)(owner->start + number * owner->block_size);
}
