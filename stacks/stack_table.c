#include "stacks/stack_table.h"

#include <string.h>

#define KEY_AT offsetof(stack, heap_id)

_Static_assert(offsetof(stack, frames) - KEY_AT == offsetof(stack_key, frames), "same layout");

static size_t size_at_depth(uint32_t depth) {
    return sizeof(stack) + depth * sizeof(stack_frame);
}

static stack *find(stack_table *table, const stack_key *key) {
    stack *found = NULL;
    HASH_FIND(hh, table->stacks, key, stack_key_size(key), found);
    return found;
}

static stack *add(stack_table *table, const stack_key *key) {
    arena *memory = table->memory;
    stack *added = arena_allocate(memory, size_at_depth(key->depth));
    if (!added) {
        return NULL;
    }
    added->id = ++table->last_id;
    char *stored_key = memcpy((char *)added + KEY_AT, key, stack_key_size(key));
    HASH_ADD_KEYPTR(hh, table->stacks, stored_key, stack_key_size(key), added);
    if (!HASH_WAS_ADDED(added)) {
        arena_free(memory, added, size_at_depth(key->depth));
        return NULL;
    }
    return added;
}

stack *stack_table_intern(stack_table *table, stack_key *key) {
    stack *interned = find(table, key);
    /* The last quarter is for threads, modules, overflow stacks and the arena's own waste. */
    if (!interned && table->memory->used < table->memory->limit / 4 * 3) {
        interned = add(table, key);
    }
    if (!interned) {
        key->depth = 0;
        key->is_cut = true;
        interned = find(table, key);
    }
    return interned ? interned : add(table, key);
}

void stack_table_remove(stack_table *table, stack *removed) {
    arena *memory = table->memory;
    HASH_DEL(table->stacks, removed);
    arena_free(memory, removed, size_at_depth(removed->depth));
}
