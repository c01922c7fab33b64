#include "sampler/sample_table.h"

#include <stdatomic.h>
#include <string.h>
#include <tenure.h>

#include "base/chance.h"
#include "base/os.h"

#define RELAXED(place) atomic_load_explicit(&(place), memory_order_relaxed)

/* An index entry is a slot's number plus one, under a few bits of its key's hash. */
enum { BUCKET_ENTRIES = 15, SLOT_BITS = 22, SLOT_MASK = (1 << SLOT_BITS) - 1 };

typedef struct index_bucket {
    _Atomic uint32_t passed_by;
    _Atomic uint32_t entries[BUCKET_ENTRIES];
} index_bucket;

typedef struct sample_slot {
    _Atomic uint64_t serial; /* 0 while the slot is free or being removed */
    _Atomic uintptr_t address;
    _Atomic int64_t weight; /* its share of live_bytes */
    _Atomic uint16_t heap_id;
    sample_details details;
} sample_slot;

typedef struct index_place {
    size_t bucket;
    uint32_t tag;
} index_place;

static size_t whole_pages(size_t size) {
    return (size + OS_PAGE - 1) / OS_PAGE * OS_PAGE;
}

bool sample_table_init(sample_table *table, size_t capacity, uint64_t *filter) {
    size_t blocks = (capacity + SAMPLES_PER_BLOCK - 1) / SAMPLES_PER_BLOCK;
    size_t buckets = 1;
    while (buckets * BUCKET_ENTRIES < 2 * blocks * SAMPLES_PER_BLOCK) {
        buckets *= 2;
    }
    size_t index_size = buckets * sizeof(index_bucket);
    size_t slots_size = blocks * SAMPLES_PER_BLOCK * sizeof(sample_slot);
    size_t size = whole_pages(index_size + slots_size + blocks * sizeof(uint64_t));
    char *memory = blocks * SAMPLES_PER_BLOCK < SLOT_MASK ? os_map(size) : NULL;
    if (!memory) {
        return false;
    }
    table->slots = (sample_slot *)(memory + index_size);
    table->occupied = (_Atomic uint64_t *)(memory + index_size + slots_size);
    table->filter = filter;
    table->capacity = capacity;
    table->block_count = blocks;
    table->bucket_mask = buckets - 1;
    table->mapped_size = size;
    table->buckets = (index_bucket *)memory; /* last: it opens the table to other threads */
    return true;
}

/* The filter and the index */

static uint64_t filter_position(uintptr_t address) {
    return TENURE_FILTER_WORD(address) * 64 + TENURE_FILTER_BIT(address);
}

/* Samples that share a bit of the filter share a home, where one search finds them all. */
static index_place home_of(const sample_table *table, uintptr_t address) {
    uint64_t hash = (filter_position(address) + 1) * UINT64_C(0x9e3779b97f4a7c15);
    hash = (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return (index_place){.bucket = (hash >> 32) & table->bucket_mask,
                         .tag = (uint32_t)hash & ~(uint32_t)SLOT_MASK};
}

/* Turns the first entry equal to `from` into `to`, and adds `passing` to each bucket before it. */
static void replace_entry(const sample_table *table, size_t home, uint32_t from, uint32_t to,
                          int passing) {
    for (size_t at = home;; at = (at + 1) & table->bucket_mask) {
        index_bucket *bucket = &table->buckets[at];
        for (int i = 0; i < BUCKET_ENTRIES; i++) {
            if (RELAXED(bucket->entries[i]) == from) {
                atomic_store_explicit(&bucket->entries[i], to, memory_order_release);
                return;
            }
        }
        bucket->passed_by += (uint32_t)passing;
    }
}

static uint32_t entry_for(const sample_table *table, const sample_slot *slot, index_place place) {
    return place.tag | (uint32_t)(slot - table->slots + 1);
}

static void link_slot(sample_table *table, sample_slot *slot, uintptr_t address) {
    index_place place = home_of(table, address);
    atomic_store_explicit(&slot->address, address, memory_order_release);
    replace_entry(table, place.bucket, 0, entry_for(table, slot, place), +1);
    __atomic_fetch_or(&table->filter[TENURE_FILTER_WORD(address)],
                      UINT64_C(1) << TENURE_FILTER_BIT(address), __ATOMIC_RELAXED);
    atomic_store_explicit(&slot->serial, ++table->last_serial, memory_order_release);
}

static void unlink_slot(const sample_table *table, const sample_slot *slot) {
    uintptr_t address = RELAXED(slot->address);
    index_place place = home_of(table, address);
    replace_entry(table, place.bucket, entry_for(table, slot, place), 0, -1);
}

enum { ANY_WITH_SAME_BIT = -1 };

/* `serial` is read before the key, so a slot that was reused in between cannot be claimed by it. */
static sample_slot *find(const sample_table *table, int heap_id, uintptr_t address,
                         uint64_t *serial) {
    const index_bucket *buckets = table->buckets;
    if (!buckets) {
        return NULL;
    }
    index_place place = home_of(table, address);
    for (size_t step = 0; step <= table->bucket_mask; step++) {
        const index_bucket *bucket = &buckets[(place.bucket + step) & table->bucket_mask];
        for (int i = 0; i < BUCKET_ENTRIES; i++) {
            uint32_t number = RELAXED(bucket->entries[i]) ^ place.tag;
            if (number - 1 >= SLOT_MASK) { /* empty, or under another tag */
                continue;
            }
            sample_slot *slot = &table->slots[number - 1];
            *serial = slot->serial;
            bool matches = heap_id == ANY_WITH_SAME_BIT
                               ? filter_position(slot->address) == filter_position(address)
                               : slot->address == address && slot->heap_id == heap_id;
            if (*serial && matches) {
                return slot;
            }
        }
        if (RELAXED(bucket->passed_by) == 0) {
            break;
        }
    }
    return NULL;
}

bool sample_table_needs_bit(const sample_table *table, uintptr_t address) {
    uint64_t serial = 0;
    return find(table, ANY_WITH_SAME_BIT, address, &serial) != NULL;
}

void sample_table_tidy_filter(sample_table *table, uintptr_t address) {
    if (table->buckets && !sample_table_needs_bit(table, address)) {
        __atomic_fetch_and(&table->filter[TENURE_FILTER_WORD(address)],
                           ~(UINT64_C(1) << TENURE_FILTER_BIT(address)), __ATOMIC_RELAXED);
    }
}

/* Slots */

static bool claim(sample_slot *slot, uint64_t serial) {
    return serial && atomic_compare_exchange_strong(&slot->serial, &serial, 0);
}

static sample_slot *find_and_claim(const sample_table *table, uint16_t heap_id, uintptr_t address) {
    uint64_t serial = 0;
    sample_slot *slot = find(table, heap_id, address, &serial);
    return slot && claim(slot, serial) ? slot : NULL;
}

static void remove_claimed(sample_table *table, sample_slot *slot) {
    size_t number = (size_t)(slot - table->slots);
    unlink_slot(table, slot);
    table->live_bytes -= atomic_exchange(&slot->weight, 0);
    table->occupied[number / SAMPLES_PER_BLOCK] &= ~(UINT64_C(1) << number % SAMPLES_PER_BLOCK);
    table->count--;
}

static void drop(sample_table *table, sample_slot *slot, uint64_t serial) {
    if (claim(slot, serial)) {
        remove_claimed(table, slot);
        sample_table_tidy_filter(table, slot->address);
    }
}

/* There is one whenever the count is below the capacity. */
static sample_slot *take_free_slot(sample_table *table) {
    while (table->occupied[table->open_block] == UINT64_MAX) {
        table->open_block = (table->open_block + 1) % table->block_count;
    }
    unsigned bit = (unsigned)__builtin_ctzll(~table->occupied[table->open_block]);
    table->occupied[table->open_block] |= UINT64_C(1) << bit;
    return &table->slots[table->open_block * SAMPLES_PER_BLOCK + bit];
}

static int64_t whole_weight(const sample_details *details) {
    return (int64_t)least(sample_weight(details) + 0.5, 0x1p48);
}

bool sample_table_insert(sample_table *table, uint16_t heap_id, uintptr_t address,
                         const sample_details *details) {
    sample_table_release(table, heap_id, address);
    if (table->count >= table->capacity) {
        return false;
    }
    table->count++;
    sample_slot *slot = take_free_slot(table);
    slot->details = *details;
    atomic_store_explicit(&slot->heap_id, heap_id, memory_order_release);
    atomic_store_explicit(&slot->weight, whole_weight(details), memory_order_relaxed);
    table->live_bytes += whole_weight(details);
    link_slot(table, slot, address);
    return true;
}

bool sample_table_release(sample_table *table, uint16_t heap_id, uintptr_t address) {
    sample_slot *slot = find_and_claim(table, heap_id, address);
    if (slot) {
        remove_claimed(table, slot);
    }
    return slot != NULL;
}

bool sample_table_move(sample_table *table, uint16_t heap_id, uintptr_t from, uintptr_t to) {
    sample_slot *slot = find_and_claim(table, heap_id, from);
    if (slot) {
        unlink_slot(table, slot);
        sample_table_release(table, heap_id, to);
        link_slot(table, slot, to);
        sample_table_tidy_filter(table, from);
    }
    return slot != NULL;
}

/* If a release has taken the weight meanwhile, there is none to raise. */
static void update_weight(sample_table *table, sample_slot *slot) {
    int64_t old = slot->weight;
    int64_t raised = whole_weight(&slot->details);
    if (old != 0 && atomic_compare_exchange_strong(&slot->weight, &old, raised)) {
        table->live_bytes += raised - old;
    }
}

double sample_table_round_up(sample_table *table, uint16_t heap_id, uintptr_t address, size_t size,
                             struct stack **owner) {
    uint64_t serial = 0;
    sample_slot *slot = find(table, heap_id, address, &serial);
    if (!slot || size <= slot->details.size) {
        return 0;
    }
    double before = sample_weight(&slot->details);
    slot->details.size = size;
    update_weight(table, slot);
    *owner = slot->details.stack;
    return sample_weight(&slot->details) - before;
}

bool sample_table_contains(const sample_table *table, uint16_t heap_id, uintptr_t address) {
    uint64_t serial = 0;
    return find(table, heap_id, address, &serial) != NULL;
}

size_t sample_table_copy_block(const sample_table *table, size_t block,
                               sample copies[SAMPLES_PER_BLOCK]) {
    size_t count = 0;
    for (uint64_t left = table->occupied[block]; left; left &= left - 1) {
        const sample_slot *slot =
            &table->slots[block * SAMPLES_PER_BLOCK + (size_t)__builtin_ctzll(left)];
        copies[count] = (sample){slot->serial, RELAXED(slot->address), slot->details};
        count += copies[count].serial != 0;
    }
    return count;
}

/* Thinning */

/* Levels are the upper bits of a float: 16 to each doubling, from 1 to 2^48. */
enum { LEVEL_SHIFT = 19, FIRST_LEVEL = 127 << 4, LEVELS = 48 << 4 };

static double interval_at_level(unsigned level) {
    uint32_t bits = (FIRST_LEVEL + level) << LEVEL_SHIFT;
    float interval = 0;
    memcpy(&interval, &bits, sizeof interval);
    return interval;
}

static bool survives(const sample_details *details, double interval) {
    return details->odds.ticket < (float)sampling_probability((double)details->size, interval);
}

/* The first level above the largest interval at which the sample would have been taken. */
static unsigned fatal_level(const sample_details *details) {
    float endured = (float)((double)details->size / exponential_quantile(details->odds.ticket));
    uint32_t bits = 0;
    memcpy(&bits, &endured, sizeof bits);
    return (unsigned)least(most((double)(bits >> LEVEL_SHIFT) + 1 - FIRST_LEVEL, 0), LEVELS);
}

static double choose_thinning_interval(const sample_table *table) {
    /* Two rounds of 32 bins, since a bin for each level would not fit on a small stack. */
    enum { BINS = 32 };
    size_t to_drop = (table->count + 3) / 4;
    unsigned level = 0;
    for (unsigned width = BINS; width > 0; width /= BINS) {
        uint32_t fatal[BINS] = {0};
        for (size_t i = 0; i < table->block_count * SAMPLES_PER_BLOCK; i++) {
            const sample_slot *slot = &table->slots[i];
            unsigned bin = slot->serial ? (fatal_level(&slot->details) - level) / width : BINS;
            if (bin < BINS) {
                fatal[bin]++;
            }
        }
        for (unsigned bin = 0; bin < BINS && level < LEVELS && fatal[bin] < to_drop; bin++) {
            to_drop -= fatal[bin];
            level += width;
        }
    }
    return interval_at_level(level);
}

static void lower_probability(sample_table *table, sample_slot *slot, double interval) {
    sample_odds *odds = &slot->details.odds;
    odds->probability =
        (float)least(odds->probability, sampling_probability((double)slot->details.size, interval));
    update_weight(table, slot);
}

double sample_table_thin(sample_table *table) {
    double interval = choose_thinning_interval(table);
    for (size_t i = 0; i < table->block_count * SAMPLES_PER_BLOCK; i++) {
        sample_slot *slot = &table->slots[i];
        uint64_t serial = slot->serial;
        if (serial && survives(&slot->details, interval)) {
            lower_probability(table, slot, interval);
        } else {
            drop(table, slot, serial);
        }
    }
    return interval;
}

void sample_table_release_all(sample_table *table) {
    for (size_t i = 0; i < table->block_count * SAMPLES_PER_BLOCK && table->count > 0; i++) {
        drop(table, &table->slots[i], table->slots[i].serial);
    }
    table->open_block = 0;
}

void sample_table_wipe(sample_table *table) {
    if (table->buckets) {
        os_zero(table->buckets, table->mapped_size);
        os_zero(table->filter, TENURE_FILTER_WORDS * sizeof *table->filter);
        table->open_block = 0;
        table->count = 0;
        table->live_bytes = 0;
    }
}
