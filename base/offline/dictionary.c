#include "base/offline/dictionary.h"

#include "base/hash.h"
#include "base/offline/memory.h"
#include "base/rounding.h"

#define HASH_FUNCTION(key, length, hash) ((hash) = (unsigned)XXH3_64bits(key, length))
#define uthash_fatal(message) out_of_memory()
#include <uthash.h>

/* The value follows it, and the key follows the value. */
typedef struct dictionary_entry {
    UT_hash_handle hh;
} dictionary_entry;

void *dictionary_find(const dictionary *known, const void *key, size_t key_size) {
    dictionary_entry *entry = NULL;
    HASH_FIND(hh, known->entries, key, key_size, entry);
    return entry ? entry + 1 : NULL;
}

void *dictionary_add(dictionary *known, const void *key, size_t key_size, size_t value_size) {
    size_t key_offset = sizeof(dictionary_entry) + round_up(value_size, sizeof(void *));
    dictionary_entry *entry = allocate(1, key_offset + key_size + 1);
    const void *copy = memcpy((char *)entry + key_offset, key, key_size);
    HASH_ADD_KEYPTR(hh, known->entries, copy, key_size, entry);
    return entry + 1;
}

const void *dictionary_key_of(const void *value) {
    return ((const dictionary_entry *)value - 1)->hh.key;
}

const void *intern(dictionary *known, const void *bytes, size_t size) {
    const void *value = dictionary_find(known, bytes, size);
    return dictionary_key_of(value ? value : dictionary_add(known, bytes, size, 0));
}

const char *intern_text(dictionary *known, const char *text) {
    return intern(known, text, strlen(text));
}

void dictionary_free(dictionary *known) {
    dictionary_entry *next = known->entries;
    HASH_CLEAR(hh, known->entries);
    while (next) {
        dictionary_entry *each = next;
        next = each->hh.next;
        free(each);
    }
}
