/* Finds the slots whose samples may be at an address. Searching takes no lock; one thread at a time
 * may change it.
 *
 * Its buckets are one cache line each. An entry that does not fit goes to the next bucket and is
 * counted in each that it passed, so a removal leaves no tombstone and nothing is ever rehashed.
 *
 * In front of it stands the filter that the inline free reads: a bit for each 16 bytes of address,
 * modulo 16 MiB, so that neighbours share a cache line. Addresses that share a bit share a place in
 * the index, where one search finds them all. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { INDEX_GRANULE = 16, MAX_INDEXED_SLOTS = (1 << 22) - 2 };

typedef struct sample_index {
    struct index_bucket *_Atomic buckets; /* NULL until it is set up */
    size_t bucket_mask;
    uint64_t *filter;
} sample_index;

size_t sample_index_size(size_t slots);

/* `memory` is zeroed, and of that size. */
void sample_index_init(sample_index *index, void *memory, size_t slots, uint64_t *filter);

void sample_index_add(sample_index *index, uintptr_t address, size_t slot);

/* Leaves the filter alone. */
void sample_index_remove(sample_index *index, uintptr_t address, size_t slot);

bool sample_index_passes(const sample_index *index, uintptr_t address);
void sample_index_clear_filter(sample_index *index, uintptr_t address);
bool share_filter_bit(uintptr_t first, uintptr_t second);

/* Offers the slots that share the address's bit, and a few others, until `accept` takes one. */
typedef bool slot_test(void *context, size_t slot);
bool sample_index_search(const sample_index *index, uintptr_t address, slot_test *accept,
                         void *context);
