/* The recorder's own allocator: size classes carved from mappings, up to a limit. It takes no
 * lock. All zero is an empty arena with a limit of nothing. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/address_range.h"

enum { ARENA_CLASSES = 128 };

typedef struct arena {
    size_t limit;  /* on mapped bytes */
    size_t mapped; /* bytes */
    size_t used;   /* bytes handed out and not freed */
    struct arena_slab *_Atomic slabs;
    char *unused; /* the rest of the newest slab */
    size_t unused_size;
    void *free_blocks[ARENA_CLASSES];
} arena;

/* Zeroed memory, or NULL at the limit. */
void *arena_allocate(arena *memory, size_t size);
void arena_free(arena *memory, void *block, size_t size);

/* Whether what can be done without may still be allocated. The last quarter is for what cannot, and
 * for the arena's own waste. */
static inline bool arena_has_room(const arena *memory) {
    return memory->used < memory->limit / 4 * 3;
}

char *arena_copy_string(arena *memory, const char *text);
void arena_free_string(arena *memory, char *text);

/* Frees everything. Safe in a forked child, whatever the parent's threads were doing. */
void arena_clear(arena *memory);

/* The mapping that follows `slab`, or the first for an empty range. Empty after the last. */
address_range arena_next_slab(const arena *memory, address_range slab);

/* A growing array. Set `memory` and `item_size`, and zero the rest. */
typedef struct arena_array {
    arena *memory;
    size_t item_size;
    void *items;
    size_t count;
    size_t capacity;
} arena_array;

#define ARENA_ARRAY(owner, type) ((arena_array){.memory = (owner), .item_size = sizeof(type)})

/* Copies `item` to the end. False at the arena's limit. */
bool arena_array_append(arena_array *array, const void *item);
bool arena_array_insert(arena_array *array, size_t index, const void *item);
void arena_array_remove(arena_array *array, size_t index);
void arena_array_free(arena_array *array);

static inline void *arena_array_at(const arena_array *array, size_t index) {
    return (char *)array->items + index * array->item_size;
}

void arena_array_sort(arena_array *array, bool (*is_before)(const void *, const void *));
