/* The live samples, in slots that never move, in blocks of 64 with a mask of the occupied ones.
 *
 * Releasing takes no lock and may run beside anything: a free never waits. Every other call needs
 * one lock, which the caller holds. Whoever turns a slot's serial to 0 owns its removal.
 *
 * The index that finds a slot by address has buckets of one cache line. An entry that does not fit
 * goes to the next bucket and is counted in each that it passed, so a removal leaves no tombstone
 * and nothing is ever rehashed.
 *
 * In front of it stands the filter that the inline free reads: a bit for each 16 bytes of address,
 * modulo 16 MiB, so that neighbours share a cache line. A sample's bit is always set. Other bits
 * may be too, since only the lock's holder can clear one without racing an insertion. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sampler/countdown.h"

enum { SAMPLES_PER_BLOCK = 64 };

typedef struct sample_details {
    uint64_t size;
    int64_t born_ns;
    int64_t heap_bytes_at_birth;
    struct stack *stack;
    sample_odds odds;
    uint32_t thread_id;
} sample_details;

typedef struct sample {
    uint64_t serial; /* new for each sample and each move */
    uintptr_t address;
    sample_details details;
} sample;

/* All zero is a table that holds nothing and can be released from. */
typedef struct sample_table {
    struct sample_slot *slots;
    _Atomic uint64_t *occupied; /* a mask for each block */
    struct index_bucket *_Atomic buckets;
    uint64_t *filter;
    size_t capacity;
    size_t block_count;
    size_t bucket_mask;
    size_t mapped_size;
    size_t open_block; /* where a slot was last found */
    uint64_t last_serial;
    _Atomic size_t count;
    _Atomic int64_t live_bytes; /* the sum of the weights */
} sample_table;

static inline double sample_weight(const sample_details *details) {
    return (double)details->size / details->odds.probability;
}

/* `filter` has TENURE_FILTER_WORDS words. The table's memory is never given back, since another
 * thread can be releasing at any time. */
bool sample_table_init(sample_table *table, size_t capacity, uint64_t *filter);

/* Replaces any sample with that key, whose free must have been missed. False if the table is full.
 */
bool sample_table_insert(sample_table *table, uint16_t heap_id, uintptr_t address,
                         const sample_details *details);

/* Both return whether the object was a sample. */
bool sample_table_release(sample_table *table, uint16_t heap_id, uintptr_t address);
bool sample_table_move(sample_table *table, uint16_t heap_id, uintptr_t from, uintptr_t to);

/* Raises a sample's size and keeps its probability. Returns the gain in weight, and gives its stack
 * if there is any. */
double sample_table_round_up(sample_table *table, uint16_t heap_id, uintptr_t address, size_t size,
                             struct stack **owner);

/* Clears the address's bit in the filter, unless a sample needs it. */
void sample_table_tidy_filter(sample_table *table, uintptr_t address);

/* These two take no lock. */
bool sample_table_needs_bit(const sample_table *table, uintptr_t address);
bool sample_table_contains(const sample_table *table, uint16_t heap_id, uintptr_t address);

/* Returns how many it copied. */
size_t sample_table_copy_block(const sample_table *table, size_t block,
                               sample copies[SAMPLES_PER_BLOCK]);

/* Drops a quarter of the samples or slightly more, and lowers the probability of the others, as if
 * all had been taken at a larger interval. Returns that interval. */
double sample_table_thin(sample_table *table);

void sample_table_release_all(sample_table *table);

/* The same for a forked child, in which other threads' calls have stopped half-way. */
void sample_table_wipe(sample_table *table);
