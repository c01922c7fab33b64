/* The names of a language's functions and types, each once, counted by the stacks that use it. */
#pragma once

#include "base/arena_hash.h"

typedef struct interned_name {
    uint32_t id; /* never reused */
    uint32_t uses;
    bool is_type;
    UT_hash_handle hh, by_id;
    char text[];
} interned_name;

typedef struct name_table {
    arena *memory;
    interned_name *names; /* by text */
    interned_name *ids;
    uint32_t last_id;
} name_table;

/* Returns the name's id, or 0 if there is no memory for it. A long name is cut. */
uint32_t name_table_intern(name_table *table, const char *text, bool is_type);

/* NULL for the id 0. */
interned_name *name_table_find(const name_table *table, uint32_t id);

void name_table_remove_unused(name_table *table);
