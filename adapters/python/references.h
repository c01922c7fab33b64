/* What one object refers to, and which blocks are its own. */
#pragma once

#include "adapters/python/image.h"

void list_python_references(void *unused, tenure_search *search, const void *object);

/* Visits the entries whose keys are strings. */
typedef void entry_visitor(void *context, const char *name, const py_object *value);
void visit_named_entries(const py_object *dict, entry_visitor *visit, void *context);

/* The dict's values are roots, but for functions. They are then not listed as its references, or
 * every way to a module would count as a second holder of its globals. False if it was noted
 * before. */
bool note_root_scope(const py_object *dict);

/* The same for a class or a function that is a root: what refers to it is not what keeps it. */
void note_rooted_definition(const py_object *definition);

enum { LONGEST_PYTHON_NAME = 128 };
