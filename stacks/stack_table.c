#include "stacks/stack_table.h"

#include <string.h>

#define KEY_AT offsetof(stack, heap_id)

_Static_assert(offsetof(stack, frames) - KEY_AT == offsetof(stack_key, frames), "same layout");

static size_t size_at_depth(uint32_t depth) {
    return sizeof(stack) + depth * sizeof(stack_frame);
}

/* XXH3 is slow to start on a longer key, so this feeds it in pieces. */
static unsigned hash_of(const stack_key *key) {
    uint64_t hash = 0;
    for (size_t at = 0, size = stack_key_size(key); at < size; at += XXH3_MIDSIZE_MAX) {
        size_t piece = size - at < XXH3_MIDSIZE_MAX ? size - at : XXH3_MIDSIZE_MAX;
        hash = 3 * hash + XXH3_64bits((const char *)key + at, piece);
    }
    return (unsigned)hash;
}

static stack *find(stack_table *table, const stack_key *key) {
    stack *found = NULL;
    unsigned hash = hash_of(key);
    HASH_FIND_BYHASHVALUE(hh, table->stacks, key, stack_key_size(key), hash, found);
    return found;
}

static void count_use(name_table *names, uint32_t name_id, int change) {
    interned_name *name = name_id ? name_table_find(names, name_id) : NULL;
    assert(name || !name_id);
    if (name) {
        name->uses += (uint32_t)change;
    }
}

static void count_names(stack_table *table, const stack *user, int change) {
    count_use(table->names, user->type_id, change);
    for (const stack_frame *frame = user->frames; frame < user->frames + user->depth; frame++) {
        count_use(table->names, is_source_module(frame->module_id) ? frame->function_start : 0,
                  change);
        if (point_of_frame(frame)) {
            point_of_frame(frame)->uses += (uint32_t)change;
        }
    }
}

void stack_copy_key(const stack *source, stack_key *key) {
    memcpy(key, (const char *)source + KEY_AT,
           offsetof(stack_key, frames) + source->depth * sizeof(stack_frame));
}

static stack *add(stack_table *table, const stack_key *key) {
    arena *memory = table->memory;
    stack *added = arena_allocate(memory, size_at_depth(key->depth));
    if (!added) {
        return NULL;
    }
    added->id = ++table->last_id;
    char *stored_key = memcpy((char *)added + KEY_AT, key, stack_key_size(key));
    unsigned hash = hash_of(key);
    HASH_ADD_KEYPTR_BYHASHVALUE(hh, table->stacks, stored_key, stack_key_size(key), hash, added);
    if (!HASH_WAS_ADDED(added)) {
        arena_free(memory, added, size_at_depth(key->depth));
        return NULL;
    }
    count_names(table, added, +1);
    return added;
}

stack *stack_table_intern(stack_table *table, stack_key *key) {
    assert(lock_is_held(LOCK_SAMPLER));
    stack *interned = find(table, key);
    if (!interned && arena_has_room(table->memory)) {
        interned = add(table, key);
    }
    if (!interned) {
        key->depth = 0;
        key->type_id = 0;
        key->is_cut = true;
        interned = find(table, key);
    }
    return interned ? interned : add(table, key);
}

void stack_table_remove(stack_table *table, stack *removed) {
    assert(lock_is_held(LOCK_SAMPLER));
    arena *memory = table->memory;
    count_names(table, removed, -1);
    thread_parts_free(&table->parts, &removed->by_thread);
    HASH_DEL(table->stacks, removed);
    arena_free(memory, removed, size_at_depth(removed->depth));
}

#ifndef NDEBUG
void stack_table_assert_consistent(stack_table *table) {
    size_t parts = 0;
    for (const stack *each = table->stacks; each; each = each->hh.next) {
        count_names(table, each, -1);
        for (const thread_part *part = each->by_thread; part; part = part->next) {
            parts++;
        }
    }
    assert(parts == table->parts.count);
    for (const interned_name *name = table->names->names; name; name = name->hh.next) {
        assert(name->uses == 0);
    }
    for (const stack *each = table->stacks; each; each = each->hh.next) {
        count_names(table, each, +1);
    }
}
#endif
