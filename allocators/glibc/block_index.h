/* From any address to the chunk that it lies in. */
#pragma once

#include "allocators/glibc/layout.h"
#include "holders/clone/scratch.h"

/* A stretch of chunks, or one mapped chunk. */
typedef struct chunk_region {
    address_range range;
    struct chunk_marks *marks; /* NULL for a mapped chunk */
} chunk_region;

/* All zero is empty. */
typedef struct block_index {
    SCRATCH_LIST(chunk_region) regions;
    address_range span; /* of them all */
} block_index;

/* Its chunks must then be noted in order of address, before the next region is added. */
chunk_region *block_index_add_region(block_index *index, address_range range);
void region_note_chunk(chunk_region *region, const malloc_chunk *each, bool is_in_use);

void block_index_add_mapped(block_index *index, const malloc_chunk *mapped);

/* Call after adding, before the functions below. */
void block_index_sort(block_index *index);

/* The chunk in use that `address` lies in, counting from its header; else NULL. */
const malloc_chunk *block_index_find(const block_index *index, uintptr_t address);

void block_index_mark_free(block_index *index, const malloc_chunk *cached);

void block_index_visit(const block_index *index,
                       void (*visit)(void *context, const malloc_chunk *in_use), void *context);
