/* What one of Lua's objects refers to, and which blocks are its own. For the search's clone. */
#pragma once

#include <tenure_paths.h>

#include "adapters/lua/objects.h"

void list_lua_references(void *unused, tenure_search *search, const void *object);

size_t array_size(const lua_table *table);

/* Visits the entries that have a string for a key and an object for a value. */
typedef void field_visitor(void *context, const char *name, const lua_object *value);
void visit_fields(const lua_table *table, field_visitor *visit, void *context);

/* The table's fields are roots. They are then not listed as its references, or every function would
 * count as a second holder of each global. False if it was noted before. */
bool note_root_table(const lua_table *table);

/* The same for a local variable, which its thread and the closures that share it also refer to. */
void note_rooted_local(const lua_object *object);
