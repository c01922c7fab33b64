#include "cli/export/numbering.h"

typedef struct numbered_key {
    size_t number;
    UT_hash_handle hh;
    char key[];
} numbered_key;

size_t number_of_key(numbering *numbers, const void *key, size_t size) {
    numbered_key *entry = NULL;
    HASH_FIND(hh, numbers->table, key, size, entry);
    if (!entry) {
        entry = own(&numbers->owned, allocate(1, sizeof *entry + size + 1));
        entry->number = numbers->keys.count;
        APPEND(numbers->keys) = memcpy(entry->key, key, size);
        HASH_ADD_KEYPTR(hh, numbers->table, entry->key, size, entry);
    }
    return entry->number;
}

void numbering_free(numbering *numbers) {
    HASH_CLEAR(hh, numbers->table);
    free(numbers->keys.items);
    free_owned(&numbers->owned);
}
