/* One copy of each run of bytes, whose address can then stand for it. */
#pragma once

#include "base/offline/memory.h"

/* All zero is empty. */
typedef struct intern_table {
    struct interned_bytes *entries;
    owned_memory owned;
} intern_table;

/* The copy is aligned as a pointer is. A struct's padding counts, so zero it. */
const void *intern(intern_table *table, const void *bytes, size_t size);
const char *intern_text(intern_table *table, const char *text);

void intern_table_free(intern_table *table);
