#include "cli/export/numbering.h"

size_t number_of_key(numbering *numbers, const void *key, size_t size) {
    size_t *number = dictionary_find(&numbers->by_key, key, size);
    if (!number) {
        number = dictionary_add(&numbers->by_key, key, size, sizeof *number);
        *number = numbers->keys.count;
        APPEND(numbers->keys) = (char *)dictionary_key_of(number);
    }
    return *number;
}

void numbering_free(numbering *numbers) {
    dictionary_free(&numbers->by_key);
    free(numbers->keys.items);
}
