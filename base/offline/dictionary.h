/* A hash table from runs of bytes to values. It keeps a copy of each key, so a struct's padding
 * counts: zero it. Keys and values stay where they are until it is freed. */
#pragma once

#include <stddef.h>

/* All zero is empty. */
typedef struct dictionary {
    struct dictionary_entry *entries;
} dictionary;

/* The key's value; NULL if it has none. */
void *dictionary_find(const dictionary *known, const void *key, size_t key_size);

/* The key must be new. Returns its value, which is zeroed and aligned as a pointer is. */
void *dictionary_add(dictionary *known, const void *key, size_t key_size, size_t value_size);

/* For a key that is a variable or a field. */
#define DICTIONARY_FIND(known, key) dictionary_find(known, &(key), sizeof(__typeof__(key)))
#define DICTIONARY_ADD(known, key, type) \
    ((type *)dictionary_add(known, &(key), sizeof(__typeof__(key)), sizeof(type)))

/* The copy of the value's key, aligned as a pointer is, and with a zero byte after it. */
const void *dictionary_key_of(const void *value);

/* The one copy of those bytes, whose address can then stand for them. */
const void *intern(dictionary *known, const void *bytes, size_t size);
const char *intern_text(dictionary *known, const char *text);

/* Leaves it empty. */
void dictionary_free(dictionary *known);
