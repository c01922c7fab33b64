#include "stacks/name_table.h"

#include <string.h>

#include "platform/lock.h"

enum { LONGEST_NAME = 1000 };

static interned_name *add(name_table *table, const char *text, size_t length) {
    arena *memory = table->memory;
    size_t size = sizeof(interned_name) + length + 1;
    interned_name *added = arena_has_room(memory) ? arena_allocate(memory, size) : NULL;
    if (!added) {
        return NULL;
    }
    added->id = ++table->last_id;
    memcpy(added->text, text, length);
    HASH_ADD_KEYPTR(hh, table->names, added->text, length, added);
    if (HASH_WAS_ADDED(added)) {
        HASH_ADD(by_id, table->ids, id, sizeof added->id, added);
        if (added->by_id.tbl) {
            return added;
        }
        HASH_DELETE(hh, table->names, added);
    }
    arena_free(memory, added, size);
    return NULL;
}

uint32_t name_table_intern(name_table *table, const char *text, bool is_type) {
    assert(lock_is_held(LOCK_SAMPLER));
    size_t length = strnlen(text, LONGEST_NAME);
    interned_name *name = NULL;
    HASH_FIND(hh, table->names, text, length, name);
    name = name ? name : add(table, text, length);
    if (!name) {
        return 0;
    }
    name->is_type |= is_type;
    return name->id;
}

interned_name *name_table_find(const name_table *table, uint32_t id) {
    assert(lock_is_held(LOCK_SAMPLER));
    interned_name *name = NULL;
    HASH_FIND(by_id, table->ids, &id, sizeof id, name);
    return name;
}

void name_table_remove_unused(name_table *table) {
    assert(lock_is_held(LOCK_SAMPLER));
    arena *memory = table->memory;
    for (interned_name *name = table->names, *next = NULL; name; name = next) {
        next = name->hh.next;
        if (name->uses == 0) {
            assert(table->ids);
            HASH_DELETE(hh, table->names, name);
            HASH_DELETE(by_id, table->ids, name);
            arena_free(memory, name, sizeof *name + strlen(name->text) + 1);
        }
    }
}
