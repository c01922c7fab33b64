/* The live samples, in slots that never move, in blocks of 64.
 *
 * A slot's address is its one word of truth: whoever swaps it for 0 has killed the sample, and a
 * sweep moves a sample by swapping it for another. Both take no lock, and only leave a mark in the
 * block. All upkeep is left to the holder of the caller's lock, so a free never waits, and a sweep
 * is safe wherever that holder is frozen. A function needs the lock unless it says otherwise. */
#pragma once

#include "sampler/heap.h"
#include "sampler/sample.h"
#include "sampler/sample_index.h"

#define NO_SLOT SIZE_MAX

/* All that is read without the lock, packed so that a sweep streams through it. */
typedef struct sample_block {
    _Atomic uint64_t dead, moved; /* masks of the slots that await upkeep */
    _Atomic uint64_t newest_serial;
    uint64_t occupied;        /* a mask, like the next, for the lock's holder alone */
    uint64_t awaiting_frames; /* until their thread's next safe point */
    _Atomic uint16_t heap_ids[SAMPLES_PER_BLOCK];
    _Atomic uintptr_t addresses[SAMPLES_PER_BLOCK]; /* 0 unless the sample is live */
    _Atomic uint64_t serials[SAMPLES_PER_BLOCK];    /* in order of birth */
} sample_block;

typedef struct sample_slot {
    sample last_seen;
    uintptr_t indexed_address;
} sample_slot;

/* All zero is a table that holds nothing, and can be searched and swept. */
typedef struct sample_table {
    sample_index index;
    sample_block *blocks;
    sample_slot *slots;
    _Atomic uint64_t *has_dead; /* a bit for each block */
    size_t capacity;
    size_t mapped_size;
    _Atomic size_t used_blocks; /* none past these has ever held a sample */
    size_t open_block;          /* none before it has room */
    uint64_t last_key;
    _Atomic uint64_t last_serial;
    _Atomic size_t count;            /* these three include the dead that await upkeep */
    _Atomic int64_t live_bytes;      /* the sum of the objects' weights */
    _Atomic int64_t collected_bytes; /* the part that may be garbage */
    void (*note_death)(const sample_details *details); /* if set, the upkeep calls it */
} sample_table;

static inline uint64_t slot_bit(size_t slot) {
    return UINT64_C(1) << slot % SAMPLES_PER_BLOCK;
}

static inline _Atomic uintptr_t *slot_address(const sample_table *table, size_t slot) {
    return &table->blocks[slot / SAMPLES_PER_BLOCK].addresses[slot % SAMPLES_PER_BLOCK];
}

static inline sample_details *slot_details(const sample_table *table, size_t slot) {
    return &table->slots[slot].last_seen.details;
}

/* `filter` has TENURE_FILTER_WORDS words. The table is never unmapped, since another thread can be
 * freeing at any time. */
bool sample_table_init(sample_table *table, size_t capacity, uint64_t *filter);

/* Replaces any sample with that key, whose free must have been missed. NO_SLOT if the table is
 * full. */
size_t sample_table_insert(sample_table *table, const tenure_heap *heap, uintptr_t address,
                           const sample_details *details);

/* Takes no lock. It can miss a sample while the heap has unindexed moves. */
size_t sample_table_find(const sample_table *table, const tenure_heap *heap, uintptr_t address);

/* These take no lock, and return whether they killed a sample. */
bool sample_table_kill(sample_table *table, size_t slot, uintptr_t address);
bool sample_table_kill_range(sample_table *table, const tenure_heap *heap, uintptr_t start,
                             size_t size);

/* Says that some blocks from `first` up to `end` have new marks in `dead`. Takes no lock. */
void sample_table_flag_dead(sample_table *table, size_t first, size_t end);

/* The upkeep. The first is cheap when there is nothing to do. */
void sample_table_reap_dead(sample_table *table);
void sample_table_index_moves(sample_table *table, tenure_heap *heap);

void sample_table_move(sample_table *table, size_t slot, uintptr_t from, uintptr_t to);
void sample_table_reweigh(sample_table *table, size_t slot, uint64_t size, float probability);

/* Returns how many it copied. */
size_t sample_table_copy_block(sample_table *table, size_t block,
                               sample_copy copies[SAMPLES_PER_BLOCK]);

/* Also gives its pages back. */
void sample_table_clear(sample_table *table);

/* The same for a forked child, in which other threads' calls have stopped half-way. */
void sample_table_wipe(sample_table *table);

/* Each occupied slot is indexed, no other has an address, and the totals are their sums. */
void sample_table_assert_consistent(const sample_table *table);

/* Drops a quarter of the samples or slightly more, and lowers the probability of the others, as if
 * all had been taken at a larger interval. Returns that interval. */
double thin_samples(sample_table *table);
