#include "holders/clone/scratch.h"

#include "base/chance.h"
#include "platform/memory_limit.h"
#include "platform/os.h"

enum { FIRST_LIST_SIZE = 64 << 10 };

static void *or_end(void *mapped) {
    if (!mapped) {
        os_exit(CLONE_OUT_OF_MEMORY);
    }
    return mapped;
}

void keep_commit_reserve(size_t wanted) {
    if (room_to_commit() < wanted + COMMIT_RESERVE) {
        os_exit(CLONE_NEAR_COMMIT_LIMIT);
    }
}

void *scratch_map(size_t size) {
    keep_commit_reserve(size);
    return or_end(os_map_sparse(size ? size : 1));
}

void *scratch_grow(void *items, size_t *size) {
    size_t before = *size;
    *size = before ? 2 * before : FIRST_LIST_SIZE;
    keep_commit_reserve(before);
    return before ? or_end(os_remap(items, before, *size)) : scratch_map(*size);
}

bool starts_before(const void *first, const void *second) {
    return *(const uintptr_t *)first < *(const uintptr_t *)second;
}

/* Sets */

enum { REGION_BITS = 30, REGIONS = 1 << (ARCH_ADDRESS_BITS - REGION_BITS), WORD_SPAN = 64 * 8 };
enum { WORDS_IN_A_REGION = (1 << REGION_BITS) / WORD_SPAN };

static size_t region_of(uintptr_t address) {
    return (address >> REGION_BITS) % REGIONS;
}

bool address_set_has(const address_set *set, uintptr_t address) {
    const uint64_t *words = set->regions ? set->regions[region_of(address)] : NULL;
    return words && (words[address / WORD_SPAN % WORDS_IN_A_REGION] >> address / 8 % 64 & 1);
}

bool address_set_add(address_set *set, uintptr_t address) {
    if (address_set_has(set, address)) {
        return false;
    }
    set->regions = set->regions ? set->regions : scratch_map(REGIONS * sizeof *set->regions);
    uint64_t **words = &set->regions[region_of(address)];
    *words = *words ? *words : scratch_map(WORDS_IN_A_REGION * sizeof **words);
    (*words)[address / WORD_SPAN % WORDS_IN_A_REGION] |= UINT64_C(1) << address / 8 % 64;
    return true;
}

void address_set_visit(const address_set *set, void (*visit)(void *context, uintptr_t address),
                       void *context) {
    for (size_t region = 0; set->regions && region < REGIONS; region++) {
        for (size_t word = 0; set->regions[region] && word < WORDS_IN_A_REGION; word++) {
            for (uint64_t left = set->regions[region][word]; left; left &= left - 1) {
                visit(context, (region << REGION_BITS) + word * WORD_SPAN +
                                   (size_t)__builtin_ctzll(left) * 8);
            }
        }
    }
}

/* Maps */

typedef struct number_entry {
    uint64_t key;
    uint32_t number;
} number_entry;

static number_entry *place_of(const number_map *map, uint64_t key) {
    size_t place = (size_t)(key * GOLDEN_RATIO_64 >> 24);
    for (;; place++) {
        number_entry *entry = &map->entries[place & (map->capacity - 1)];
        if (entry->key == key || entry->key == 0) {
            return entry;
        }
    }
}

uint32_t number_map_get(const number_map *map, uint64_t key) {
    return map->capacity ? place_of(map, key)->number : 0;
}

static void grow(number_map *map) {
    number_map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 1024;
    map->entries = scratch_map(map->capacity * sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.entries[i].key) {
            *place_of(map, old.entries[i].key) = old.entries[i];
        }
    }
    if (old.entries) {
        os_unmap(old.entries, old.capacity * sizeof *old.entries);
    }
}

void number_map_set(number_map *map, uint64_t key, uint32_t number) {
    if (2 * map->count >= map->capacity) {
        grow(map);
    }
    number_entry *entry = place_of(map, key);
    map->count += entry->key == 0;
    *entry = (number_entry){key, number};
}
