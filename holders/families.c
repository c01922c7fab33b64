#include "holders/families.h"

#include <string.h>

#include "base/chance.h"
#include "base/hash.h"

enum { MAX_FAMILIES = 1 << 17, MAX_DEPTH = 32, COUNT_BITS = 18 };

/* A larger object is taken for an array, whose slots are all one field. */
enum { LARGEST_STRUCT = 512 };

/* What so many like places hold is one family, whatever its sizes. */
enum { POPULOUS = 256, POPULOUS_VARIABLE = 16 << 10 };

/* A field is suspect if it is set in one holder of 2^4, or one word of 2^8 in a large buffer. */
enum { SUSPECT_RARITY = 4, SUSPECT_SPARSITY = 8, LARGE_BUFFER = 64 << 10 };

/* The first few holders of a large family say little, so this many more count as lacking a field.
 */
enum { ENOUGH_TO_JUDGE = 256 };

/* A field that is new to its family is believed at once only if the next node has it too. */
enum { ESTABLISHED_FIELD = 16, UNCONFIRMED_DOUBT = 4 };

family_table family_table_make(void) {
    return (family_table){.items = scratch_map(MAX_FAMILIES * sizeof(family)),
                          .count = 1,
                          .pointer_counts = scratch_map(sizeof(uint32_t) << COUNT_BITS)};
}

static uint32_t join(family_table *table, uint32_t number) {
    table->items[number].members++;
    return number;
}

static uint32_t join_or_found(family_table *table, uint64_t source, object_kind kind,
                              family fresh) {
    uint64_t parts[] = {source, kind.size,
                        kind.type ? XXH3_64bits(kind.type, strlen(kind.type)) : 0};
    uint64_t key = XXH3_64bits(parts, sizeof parts) | 1;
    uint32_t number = number_map_get(&table->numbers, key);
    if (!number && table->count < MAX_FAMILIES) {
        table->items[number = table->count++] = fresh;
        number_map_set(&table->numbers, key, number);
    }
    return join(table, number);
}

static object_kind kind_among(bool is_populous, object_kind kind) {
    return (object_kind){is_populous || kind.type ? 0 : kind.size, kind.type};
}

uint32_t family_add_rooted(family_table *table, uint32_t origin, size_t variable_size,
                           object_kind kind, bool has_stale_buffers) {
    return join_or_found(table, (uint64_t)MAX_FAMILIES << 32 | origin,
                         kind_among(variable_size >= POPULOUS_VARIABLE, kind),
                         (family){.has_stale_buffers = has_stale_buffers});
}

static bool is_slot(const found_pointer *pointer) {
    return !pointer->is_link && pointer->holder_size > LARGEST_STRUCT;
}

static uint64_t field_key(const found_pointer *pointer) {
    return (uint64_t)pointer->family << 32 | (is_slot(pointer) ? UINT32_MAX : pointer->field);
}

static uint32_t *count_of(const family_table *table, const found_pointer *pointer) {
    uint64_t key = field_key(pointer) * GOLDEN_RATIO_64;
    return &table->pointer_counts[(key ^ key >> 32) * GOLDEN_RATIO_64 >> (64 - COUNT_BITS)];
}

uint32_t family_add_held(family_table *table, const found_pointer *pointer) {
    family holders = table->items[pointer->family];
    if (pointer->is_link || pointer->family == 0 || holders.depth == MAX_DEPTH) {
        return join(table, pointer->is_link ? pointer->family : 0);
    }
    bool is_populous = !pointer->is_exact &&
                       (is_slot(pointer) ? *count_of(table, pointer) : holders.members) >= POPULOUS;
    family fresh = {.parent = pointer->family,
                    .size = pointer->target.type ? 0 : pointer->target.size,
                    .depth = holders.depth + 1,
                    .has_stale_buffers = holders.has_stale_buffers};
    uint64_t source = pointer->is_exact ? (uint64_t)pointer->family << 32 | pointer->field
                      : is_populous     ? field_key(pointer)
                                        : (uint64_t)pointer->family << 32;
    uint32_t number = join_or_found(table, source, kind_among(is_populous, pointer->target), fresh);
    table->items[number].size = table->items[number].size == fresh.size ? fresh.size : 0;
    return number;
}

void family_count_pointer(family_table *table, const found_pointer *pointer) {
    ++*count_of(table, pointer);
}

bool is_new_field(const family_table *table, const found_pointer *pointer) {
    return *count_of(table, pointer) < ESTABLISHED_FIELD;
}

static int log_of(uint64_t number) {
    return 63 - __builtin_clzll(number | 1);
}

/* The more places a pointer could have been left in, the later its turn. So a list is followed to
 * its end, and a lone header's fields are, before anything that a table's many values point at. */
int doubt_of(const family_table *table, const found_pointer *pointer) {
    if (pointer->is_exact) {
        return DOUBT_NONE;
    }
    const family *holders = &table->items[pointer->family];
    uint32_t count = *count_of(table, pointer) ? *count_of(table, pointer) : 1;
    uint32_t unscanned =
        holders->members > holders->scanned ? holders->members - holders->scanned : 0;
    uint64_t judged =
        holders->scanned + (unscanned < ENOUGH_TO_JUDGE ? unscanned : ENOUGH_TO_JUDGE);
    int rarity = judged / 4 < count ? 0 : log_of(judged / count);
    int doubt = 2 * rarity + (pointer->is_link ? 0 : 1 + log_of(holders->members));
    doubt += pointer->is_unconfirmed ? UNCONFIRMED_DOUBT : 0;
    bool is_suspect = holders->scanned >> SUSPECT_RARITY >= count;
    if (is_slot(pointer)) {
        if (holders->has_stale_buffers) {
            return DOUBT_UTMOST;
        }
        size_t words = pointer->holder_size / sizeof(uintptr_t);
        doubt += log_of(words / 8);
        is_suspect |= pointer->holder_size >= LARGE_BUFFER && words >> SUSPECT_SPARSITY > count;
    }
    int least = is_suspect ? DOUBT_SUSPECT : DOUBT_NONE;
    int most = (is_suspect ? DOUBT_UTMOST : DOUBT_SUSPECT) - 1;
    doubt = least + (is_suspect ? doubt / 2 : doubt);
    return doubt < most ? doubt : most;
}

uint32_t family_after_merges(const family_table *table, uint32_t number) {
    while (table->items[number].merged_into) {
        number = table->items[number].merged_into;
    }
    return number;
}

void family_merge(family_table *table, uint32_t first, uint32_t second) {
    first = family_after_merges(table, first);
    second = family_after_merges(table, second);
    if (first && second && first != second) {
        bool is_first_larger = table->items[first].members >= table->items[second].members;
        uint32_t larger = is_first_larger ? first : second;
        family *smaller = &table->items[is_first_larger ? second : first];
        table->items[larger].members += smaller->members;
        smaller->merged_into = larger;
    }
}

void family_merge_siblings(family_table *table) {
    number_map firsts = {0};
    for (uint32_t number = 1; number < table->count; number++) {
        const family *each = &table->items[number];
        if (each->size) {
            uint64_t parts[] = {family_after_merges(table, each->parent), each->size};
            uint64_t key = XXH3_64bits(parts, sizeof parts) | 1;
            family_merge(table, number, number_map_get(&firsts, key));
            number_map_set(&firsts, key, number);
        }
    }
}
