#include "sampler/sample_index.h"

#include <stdatomic.h>
#include <tenure.h>

/* An entry is a slot's number plus one, under a few bits of its address's hash. */
enum { BUCKET_ENTRIES = 15, SLOT_MASK = MAX_INDEXED_SLOTS + 1 };

typedef struct index_bucket {
    _Atomic uint32_t passed_by;
    _Atomic uint32_t entries[BUCKET_ENTRIES];
} index_bucket;

typedef struct index_place {
    size_t bucket;
    uint32_t tag;
} index_place;

static size_t bucket_count(size_t slots) {
    size_t buckets = 1;
    while (buckets * BUCKET_ENTRIES < 2 * slots) {
        buckets *= 2;
    }
    return buckets;
}

size_t sample_index_size(size_t slots) {
    return bucket_count(slots) * sizeof(index_bucket);
}

void sample_index_init(sample_index *index, void *memory, size_t slots, uint64_t *filter) {
    index->bucket_mask = bucket_count(slots) - 1;
    index->filter = filter;
    index->buckets = memory; /* last: it opens the index to other threads */
}

static uint64_t filter_position(uintptr_t address) {
    return TENURE_FILTER_WORD(address) * 64 + TENURE_FILTER_BIT(address);
}

bool share_filter_bit(uintptr_t first, uintptr_t second) {
    return filter_position(first) == filter_position(second);
}

static uint64_t *filter_word(const sample_index *index, uintptr_t address) {
    return &index->filter[TENURE_FILTER_WORD(address)];
}

static uint64_t filter_bit(uintptr_t address) {
    return UINT64_C(1) << TENURE_FILTER_BIT(address);
}

bool sample_index_passes(const sample_index *index, uintptr_t address) {
    return __atomic_load_n(filter_word(index, address), __ATOMIC_RELAXED) & filter_bit(address);
}

void sample_index_clear_filter(sample_index *index, uintptr_t address) {
    __atomic_fetch_and(filter_word(index, address), ~filter_bit(address), __ATOMIC_RELAXED);
}

static index_place home_of(const sample_index *index, uintptr_t address) {
    uint64_t hash = (filter_position(address) + 1) * UINT64_C(0x9e3779b97f4a7c15);
    hash = (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return (index_place){.bucket = (hash >> 32) & index->bucket_mask,
                         .tag = (uint32_t)hash & ~(uint32_t)SLOT_MASK};
}

/* Turns the first entry equal to `from` into `to`, and adds `passing` to each bucket before it. */
static void replace_entry(sample_index *index, size_t home, uint32_t from, uint32_t to,
                          int passing) {
    for (size_t at = home;; at = (at + 1) & index->bucket_mask) {
        index_bucket *bucket = &index->buckets[at];
        for (int i = 0; i < BUCKET_ENTRIES; i++) {
            if (bucket->entries[i] == from) {
                atomic_store_explicit(&bucket->entries[i], to, memory_order_release);
                return;
            }
        }
        bucket->passed_by += (uint32_t)passing;
    }
}

void sample_index_add(sample_index *index, uintptr_t address, size_t slot) {
    index_place place = home_of(index, address);
    replace_entry(index, place.bucket, 0, place.tag | (uint32_t)(slot + 1), +1);
    __atomic_fetch_or(filter_word(index, address), filter_bit(address), __ATOMIC_RELAXED);
}

void sample_index_remove(sample_index *index, uintptr_t address, size_t slot) {
    index_place place = home_of(index, address);
    replace_entry(index, place.bucket, place.tag | (uint32_t)(slot + 1), 0, -1);
}

bool sample_index_search(const sample_index *index, uintptr_t address, slot_test *accept,
                         void *context) {
    const index_bucket *buckets = index->buckets;
    if (!buckets) {
        return false;
    }
    index_place place = home_of(index, address);
    for (size_t step = 0; step <= index->bucket_mask; step++) {
        const index_bucket *bucket = &buckets[(place.bucket + step) & index->bucket_mask];
        for (int i = 0; i < BUCKET_ENTRIES; i++) {
            uint32_t entry = bucket->entries[i];
            if (entry && (entry ^ place.tag) <= SLOT_MASK &&
                accept(context, (entry & SLOT_MASK) - 1)) {
                return true;
            }
        }
        if (bucket->passed_by == 0) {
            break;
        }
    }
    return false;
}
