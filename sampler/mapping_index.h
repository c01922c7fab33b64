/* The sampled mappings and thread stacks in order of address, so that any range can be unmapped.
 * Their samples are in the table, and an entry whose sample has died is dropped when it is met. All
 * but the last function need the sampler's lock. */
#pragma once

#include "base/address_range.h"
#include "sampler/sample_table.h"
#include "stacks/stack_table.h"

enum { MAX_ALLOCATOR_FUNCTIONS = 32 };

typedef struct mapping_entry {
    uintptr_t start;
    size_t slot;
    const tenure_heap *heap;
} mapping_entry;

typedef struct mapping_index {
    arena_array entries;

    /* They have mapped memory in which another heap's objects lie. */
    stack_frame allocator_functions[MAX_ALLOCATOR_FUNCTIONS];
    _Atomic size_t allocator_count;
} mapping_index;

/* For a new sample, whose range has been cut. Kills it if there is no memory, and says false. */
bool mapping_index_add(mapping_index *index, sample_table *table, mapping_entry entry);

/* Frees the range, and keeps what lies on either side. Returns how many samples it had to drop. */
unsigned mapping_index_cut(mapping_index *index, sample_table *table, address_range range);

/* Whether the object lies in a mapping, whose function is then taken for an allocator's. */
bool mapping_index_note_object(mapping_index *index, const sample_table *table, uintptr_t address);

/* Kills the first thread stack's sample above `address` if libc has freed that stack, which it does
 * by a call that cannot be seen. Moves `address` there, or returns false if there is none. */
bool mapping_index_test_next_stack(const mapping_index *index, sample_table *table,
                                   uintptr_t *address);

bool mapping_backs_heap(const mapping_index *index, const stack *mapped_from);
