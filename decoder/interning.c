#include "decoder/interning.h"

typedef struct interned_bytes {
    UT_hash_handle hh;
    _Alignas(void *) char bytes[];
} interned_bytes;

const void *intern(intern_table *table, const void *bytes, size_t size) {
    interned_bytes *entry = NULL;
    HASH_FIND(hh, table->entries, bytes, size, entry);
    if (!entry) {
        entry = own(&table->owned, allocate(1, sizeof *entry + size));
        memcpy(entry->bytes, bytes, size);
        HASH_ADD_KEYPTR(hh, table->entries, entry->bytes, size, entry);
    }
    return entry->bytes;
}

const char *intern_text(intern_table *table, const char *text) {
    return intern(table, text, strlen(text) + 1);
}

void intern_table_free(intern_table *table) {
    HASH_CLEAR(hh, table->entries);
    free_owned(&table->owned);
}
