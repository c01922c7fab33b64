#include "sampler/sample_table.h"

#include <stdatomic.h>

#include "base/chance.h"
#include "base/rounding.h"
#include "platform/lock.h"
#include "platform/os.h"

static size_t lowest_bit(uint64_t mask) {
    return (size_t)__builtin_ctzll(mask);
}

/* Others only read, so this needs no locked instruction. */
#define ADD_UNDER_LOCK(counter, amount) \
    atomic_store_explicit(&(counter), (counter) + (amount), memory_order_relaxed)

/* `sign` is +1 or -1. Whole numbers leave no residue when a sample is taken out again. */
static void count_weight(sample_table *table, const sample_details *details, int sign) {
    if (details->kind == SAMPLE_OBJECT) {
        int64_t weight = sign * (int64_t)rounded(min(sample_weight(details), 0x1p44));
        ADD_UNDER_LOCK(table->live_bytes, weight);
        ADD_UNDER_LOCK(table->collected_bytes, details->may_be_garbage ? weight : 0);
    }
}

bool sample_table_init(sample_table *table, size_t capacity, uint64_t *filter) {
    size_t blocks = units_for(capacity, SAMPLES_PER_BLOCK);
    size_t slots = blocks * SAMPLES_PER_BLOCK;
    size_t blocks_at = sample_index_size(slots);
    size_t slots_at = blocks_at + blocks * sizeof(sample_block);
    size_t marks_at = slots_at + slots * sizeof(sample_slot);
    size_t size = round_up(marks_at + units_for(blocks, 64) * sizeof(uint64_t), os_page_size());
    char *memory = slots <= MAX_INDEXED_SLOTS ? os_map(size) : NULL;
    if (!memory) {
        return false;
    }
    table->blocks = (sample_block *)(memory + blocks_at);
    table->slots = (sample_slot *)(memory + slots_at);
    table->has_dead = (_Atomic uint64_t *)(memory + marks_at);
    table->capacity = capacity;
    table->mapped_size = size;
    sample_index_init(&table->index, memory, slots, filter);
    return true;
}

/* Finding and killing */

typedef struct slot_search {
    sample_table *table;
    uint16_t heap_id;
    uintptr_t start;
    size_t size;
    size_t found;
} slot_search;

/* The slot's address if its sample is in the heap and the range, or else 0. */
static uintptr_t address_within(const slot_search *search, size_t slot) {
    const sample_block *block = &search->table->blocks[slot / SAMPLES_PER_BLOCK];
    uintptr_t address = block->addresses[slot % SAMPLES_PER_BLOCK];
    return address - search->start < search->size &&
                   block->heap_ids[slot % SAMPLES_PER_BLOCK] == search->heap_id
               ? address
               : 0;
}

static bool note_if_within(void *context, size_t slot) {
    slot_search *search = context;
    search->found = address_within(search, slot) ? slot : NO_SLOT;
    return search->found != NO_SLOT;
}

static bool kill_if_within(void *context, size_t slot) {
    slot_search *search = context;
    if (sample_table_kill(search->table, slot, address_within(search, slot))) {
        search->found = slot;
    }
    return false; /* there may be more */
}

size_t sample_table_find(const sample_table *table, const tenure_heap *heap, uintptr_t address) {
    slot_search search = {(sample_table *)table, heap->id, address, 1, NO_SLOT};
    sample_index_search(&table->index, address, note_if_within, &search);
    return search.found;
}

void sample_table_flag_dead(sample_table *table, size_t first, size_t end) {
    uint64_t flags = 0;
    for (size_t block = first; block < end; block++) {
        flags |= slot_bit(block);
        if (block + 1 == end || (block + 1) % 64 == 0) {
            table->has_dead[block / 64] |= flags;
            flags = 0;
        }
    }
}

bool sample_table_kill(sample_table *table, size_t slot, uintptr_t address) {
    if (slot == NO_SLOT || !address ||
        !atomic_compare_exchange_strong(slot_address(table, slot), &address, 0)) {
        return false;
    }
    size_t block = slot / SAMPLES_PER_BLOCK;
    table->blocks[block].dead |= slot_bit(slot);
    sample_table_flag_dead(table, block, block + 1);
    return true;
}

bool sample_table_kill_range(sample_table *table, const tenure_heap *heap, uintptr_t start,
                             size_t size) {
    enum { FILTER_WORD_SPAN = 64 * INDEX_GRANULE, SLOTS_AS_COSTLY_AS_A_WORD = 16 };
    slot_search search = {table, heap->id, start, size, NO_SLOT};
    size_t slots = table->used_blocks * SAMPLES_PER_BLOCK;
    if (heap->unindexed_moves || size / FILTER_WORD_SPAN >= slots / SLOTS_AS_COSTLY_AS_A_WORD) {
        for (size_t slot = 0; slot < slots; slot++) {
            kill_if_within(&search, slot);
        }
        return search.found != NO_SLOT;
    }
    size_t lead = start % FILTER_WORD_SPAN;
    for (size_t offset = 0; offset < lead + size; offset += FILTER_WORD_SPAN) {
        uintptr_t span = start - lead + offset;
        uint64_t bits =
            __atomic_load_n(&table->index.filter[TENURE_FILTER_WORD(span)], __ATOMIC_RELAXED);
        for (; bits; bits &= bits - 1) {
            sample_index_search(&table->index, span + lowest_bit(bits) * INDEX_GRANULE,
                                kill_if_within, &search);
        }
    }
    return search.found != NO_SLOT;
}

/* Upkeep */

static bool shares_bit(void *context, size_t slot) {
    const slot_search *search = context;
    return share_filter_bit(search->table->slots[slot].indexed_address, search->start);
}

static void unindex(sample_table *table, size_t slot) {
    uintptr_t address = table->slots[slot].indexed_address;
    sample_index_remove(&table->index, address, slot);
    if (!sample_index_search(&table->index, address, shares_bit,
                             &(slot_search){.table = table, .start = address})) {
        sample_index_clear_filter(&table->index, address);
    }
}

static void index_at(sample_table *table, size_t slot, uintptr_t address) {
    table->slots[slot].indexed_address = address;
    sample_index_add(&table->index, address, slot);
}

static void reap_in_block(sample_table *table, size_t number) {
    sample_block *block = &table->blocks[number];
    uint64_t dead = atomic_exchange(&block->dead, 0) & block->occupied;
    block->occupied &= ~dead;
    block->awaiting_frames &= ~dead;
    table->open_block = number < table->open_block ? number : table->open_block;
    for (; dead; dead &= dead - 1) {
        size_t slot = number * SAMPLES_PER_BLOCK + lowest_bit(dead);
        unindex(table, slot);
        count_weight(table, slot_details(table, slot), -1);
        table->count--;
        if (table->note_death) {
            table->note_death(slot_details(table, slot));
        }
    }
}

void sample_table_reap_dead(sample_table *table) {
    assert(lock_is_held(LOCK_SAMPLER));
    for (size_t word = 0; word * 64 < table->used_blocks; word++) {
        uint64_t marks = table->has_dead[word] ? atomic_exchange(&table->has_dead[word], 0) : 0;
        for (; marks; marks &= marks - 1) {
            reap_in_block(table, word * 64 + lowest_bit(marks));
        }
    }
}

void sample_table_index_moves(sample_table *table, tenure_heap *heap) {
    assert(lock_is_held(LOCK_SAMPLER));
    uint32_t seen = heap->unindexed_moves;
    for (size_t number = 0; seen && number < table->used_blocks; number++) {
        sample_block *block = &table->blocks[number];
        for (uint64_t moved = block->moved; moved; moved &= moved - 1) {
            size_t slot = number * SAMPLES_PER_BLOCK + lowest_bit(moved);
            /* Another heap's frees may be relying on the index. */
            if (block->heap_ids[lowest_bit(moved)] != heap->id) {
                continue;
            }
            block->moved &= ~slot_bit(slot);
            uintptr_t address = *slot_address(table, slot);
            if (address) {
                unindex(table, slot);
                index_at(table, slot, address);
            }
        }
    }
    atomic_compare_exchange_strong(&heap->unindexed_moves, &seen, 0);
}

/* Changes */

static size_t take_free_slot(sample_table *table) {
    while (table->blocks[table->open_block].occupied == UINT64_MAX) {
        table->open_block++;
    }
    sample_block *block = &table->blocks[table->open_block];
    size_t slot = table->open_block * SAMPLES_PER_BLOCK + lowest_bit(~block->occupied);
    block->occupied |= slot_bit(slot);
    if (table->open_block >= table->used_blocks) {
        table->used_blocks = table->open_block + 1;
    }
    return slot;
}

size_t sample_table_insert(sample_table *table, const tenure_heap *heap, uintptr_t address,
                           const sample_details *details) {
    assert(lock_is_held(LOCK_SAMPLER));
    if (sample_index_passes(&table->index, address)) {
        sample_table_kill(table, sample_table_find(table, heap, address), address);
    }
    sample_table_reap_dead(table);
    if (table->count >= table->capacity) {
        return NO_SLOT;
    }
    size_t slot = take_free_slot(table);
    size_t place = slot % SAMPLES_PER_BLOCK;
    sample_block *block = &table->blocks[slot / SAMPLES_PER_BLOCK];
    uint64_t serial = table->last_serial + 1;
    table->slots[slot].last_seen = (sample){.details = *details};
    ADD_UNDER_LOCK(table->count, 1);
    count_weight(table, details, +1);
    index_at(table, slot, address);
    atomic_store_explicit(&block->heap_ids[place], heap->id, memory_order_release);
    atomic_store_explicit(&block->serials[place], serial, memory_order_release);
    atomic_store_explicit(&block->newest_serial, serial, memory_order_release);
    atomic_store_explicit(&block->addresses[place], address, memory_order_release);
    /* Last, so that a sample which a sweep could not see is still young at the next. */
    atomic_store_explicit(&table->last_serial, serial, memory_order_release);
    return slot;
}

void sample_table_move(sample_table *table, size_t slot, uintptr_t from, uintptr_t to) {
    assert(lock_is_held(LOCK_SAMPLER));
    if (atomic_compare_exchange_strong(slot_address(table, slot), &from, to)) {
        unindex(table, slot);
        index_at(table, slot, to);
    }
}

void sample_table_reweigh(sample_table *table, size_t slot, uint64_t size, float probability) {
    assert(lock_is_held(LOCK_SAMPLER));
    sample_details *details = slot_details(table, slot);
    count_weight(table, details, -1);
    details->size = size;
    details->odds.probability = probability;
    count_weight(table, details, +1);
}

size_t sample_table_copy_block(sample_table *table, size_t block,
                               sample_copy copies[SAMPLES_PER_BLOCK]) {
    assert(lock_is_held(LOCK_SAMPLER));
    size_t count = 0;
    for (uint64_t left = table->blocks[block].occupied; left; left &= left - 1) {
        size_t slot = block * SAMPLES_PER_BLOCK + lowest_bit(left);
        sample *seen = &table->slots[slot].last_seen;
        uintptr_t address = *slot_address(table, slot);
        if (address && address != seen->address) {
            seen->address = address;
            seen->key = ++table->last_key;
        }
        if (address) {
            copies[count++] = (sample_copy){*seen, slot};
        }
    }
    return count;
}

void sample_table_clear(sample_table *table) {
    for (size_t slot = 0; slot < table->used_blocks * SAMPLES_PER_BLOCK; slot++) {
        while (*slot_address(table, slot)) { /* a sweep may be moving it */
            sample_table_kill(table, slot, *slot_address(table, slot));
        }
    }
    sample_table_reap_dead(table);
    if (table->count == 0) { /* or a thread has yet to mark a sample that it has killed */
        sample_table_wipe(table);
    }
}

void sample_table_wipe(sample_table *table) {
    if (table->index.buckets) {
        os_zero(table->index.buckets, table->mapped_size);
        os_zero(table->index.filter, TENURE_FILTER_WORDS * sizeof *table->index.filter);
        table->used_blocks = 0;
        table->open_block = 0;
        table->count = 0;
        table->live_bytes = table->collected_bytes = 0;
    }
}

#ifndef NDEBUG
static bool is_that_slot(void *wanted, size_t slot) {
    return slot == *(const size_t *)wanted;
}

void sample_table_assert_consistent(const sample_table *table) {
    sample_table sums = {0};
    for (size_t slot = 0; slot < table->used_blocks * SAMPLES_PER_BLOCK; slot++) {
        const sample_block *block = &table->blocks[slot / SAMPLES_PER_BLOCK];
        uintptr_t indexed = table->slots[slot].indexed_address;
        if (block->occupied & slot_bit(slot)) {
            assert(sample_index_passes(&table->index, indexed));
            assert(sample_index_search(&table->index, indexed, is_that_slot, &(size_t){slot}));
            assert(slot_details(table, slot)->odds.ticket <
                   slot_details(table, slot)->odds.probability);
            count_weight(&sums, slot_details(table, slot), +1);
            sums.count++;
        } else {
            assert(!*slot_address(table, slot) && !(block->awaiting_frames & slot_bit(slot)));
            assert(slot / SAMPLES_PER_BLOCK >= table->open_block);
        }
    }
    assert(sums.count == table->count && sums.count <= table->capacity);
    assert(sums.live_bytes == table->live_bytes && sums.collected_bytes == table->collected_bytes);
}
#endif
