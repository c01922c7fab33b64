/* Numbers keys from 0, in the order in which they are first seen. */
#pragma once

#include "base/offline/dictionary.h"
#include "base/offline/memory.h"

/* All zero is empty. */
typedef struct numbering {
    LIST(char *) keys; /* copies, by number, each with a zero after it */
    dictionary by_key;
} numbering;

size_t number_of_key(numbering *numbers, const void *key, size_t size);

static inline size_t number_of_text(numbering *numbers, const char *text) {
    return number_of_key(numbers, text, strlen(text));
}

void numbering_free(numbering *numbers);
