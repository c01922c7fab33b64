#include "base/arena.h"

#include <string.h>

#include "base/rounding.h"
#include "base/sort.h"
#include "platform/os.h"

enum { ALIGNMENT = 16, SLAB_SIZE = 128 * 1024, LARGEST_BLOCK = 1 << 30 };

typedef struct arena_slab {
    struct arena_slab *next;
    size_t size;
} arena_slab;

typedef struct size_class {
    unsigned index;
    size_t size;
} size_class;

/* Four classes for each doubling, so a block wastes a fifth at most. */
static size_class class_of(size_t size) {
    size = round_up(size ? size : 1, ALIGNMENT);
    unsigned shift = 61 - (unsigned)__builtin_clzl(size - 1);
    size_t steps = (size - 1) >> shift; /* 4 to 7 */
    return (size_class){.index = 4 * shift + (unsigned)steps - 4, .size = (steps + 1) << shift};
}

static char *add_slab(arena *memory, size_t size) {
    arena_slab *slab = memory->mapped + size <= memory->limit ? os_map(size) : NULL;
    if (!slab) {
        return NULL;
    }
    *slab = (arena_slab){.next = memory->slabs, .size = size};
    memory->slabs = slab;
    memory->mapped += size;
    return (char *)(slab + 1);
}

address_range arena_next_slab(const arena *memory, address_range slab) {
    const arena_slab *next = slab.start ? ((const arena_slab *)slab.start)->next : memory->slabs;
    return range_at(next, next ? next->size : 0);
}

static void *carve(arena *memory, size_t size) {
    if (size > SLAB_SIZE / 4) {
        return add_slab(memory, round_up(size + sizeof(arena_slab), os_page_size()));
    }
    if (size > memory->unused_size) {
        size_t left = memory->limit > memory->mapped
                          ? (memory->limit - memory->mapped) / os_page_size() * os_page_size()
                          : 0;
        size_t slab_size = left < SLAB_SIZE && left >= size + sizeof(arena_slab) ? left : SLAB_SIZE;
        char *fresh = add_slab(memory, slab_size);
        if (!fresh) {
            return NULL;
        }
        memory->unused = fresh;
        memory->unused_size = slab_size - sizeof(arena_slab);
    }
    void *block = memory->unused;
    memory->unused += size;
    memory->unused_size -= size;
    return block;
}

void *arena_allocate(arena *memory, size_t size) {
    if (size > LARGEST_BLOCK) {
        return NULL;
    }
    size_class fit = class_of(size);
    void *block = memory->free_blocks[fit.index];
    if (block) {
        memory->free_blocks[fit.index] = *(void **)block;
        memset(block, 0, size);
    } else {
        block = carve(memory, fit.size);
    }
    memory->used += block ? fit.size : 0;
    return block;
}

void arena_free(arena *memory, void *block, size_t size) {
    if (block) {
        size_class fit = class_of(size);
        *(void **)block = memory->free_blocks[fit.index];
        memory->free_blocks[fit.index] = block;
        memory->used -= fit.size;
    }
}

char *arena_copy_string(arena *memory, const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = arena_allocate(memory, size);
    return copy ? memcpy(copy, text, size) : NULL;
}

void arena_free_string(arena *memory, char *text) {
    arena_free(memory, text, text ? strlen(text) + 1 : 0);
}

void arena_clear(arena *memory) {
    while (memory->slabs) {
        arena_slab *slab = memory->slabs;
        memory->slabs = slab->next;
        os_unmap(slab, slab->size);
    }
    *memory = (arena){.limit = memory->limit};
}

bool arena_array_insert(arena_array *array, size_t index, const void *item) {
    if (array->count == array->capacity) {
        size_t capacity = array->capacity ? 2 * array->capacity : 16;
        void *items = arena_allocate(array->memory, capacity * array->item_size);
        if (!items) {
            return false;
        }
        if (array->items) {
            memcpy(items, array->items, array->count * array->item_size);
        }
        arena_free(array->memory, array->items, array->capacity * array->item_size);
        array->items = items;
        array->capacity = capacity;
    }
    memmove(arena_array_at(array, index + 1), arena_array_at(array, index),
            (array->count++ - index) * array->item_size);
    memcpy(arena_array_at(array, index), item, array->item_size);
    return true;
}

bool arena_array_append(arena_array *array, const void *item) {
    return arena_array_insert(array, array->count, item);
}

void arena_array_remove(arena_array *array, size_t index) {
    memmove(arena_array_at(array, index), arena_array_at(array, index + 1),
            (--array->count - index) * array->item_size);
}

void arena_array_free(arena_array *array) {
    arena_free(array->memory, array->items, array->capacity * array->item_size);
    *array = (arena_array){.memory = array->memory, .item_size = array->item_size};
}

void arena_array_sort(arena_array *array, bool (*is_before)(const void *, const void *)) {
    sort_items(array->items, array->count, array->item_size, is_before);
}
