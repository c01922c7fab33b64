#include "base/offline/memory.h"

#include <stdarg.h>
#include <stdio.h>

void out_of_memory(void) {
    fputs("tenure: out of memory\n", stderr);
    abort();
}

static void *checked(void *allocation) {
    if (!allocation) {
        out_of_memory();
    }
    return allocation;
}

void *allocate(size_t count, size_t size) {
    return checked(calloc(count ? count : 1, size));
}

char *copy_string(const char *text) {
    return checked(strdup(text));
}

char *format_string(const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text);
}

/* The capacity is not stored: it is the count, rounded up to a power of two. */
void *with_room(void *items, size_t count, size_t item_size) {
    if ((count & (count - 1)) == 0) {
        items = checked(reallocarray(items, count ? 2 * count : 1, item_size));
    }
    memset((char *)items + count * item_size, 0, item_size);
    return items;
}

void string_list_free(string_list *strings) {
    for (size_t i = 0; i < strings->count; i++) {
        free(strings->items[i]);
    }
    free(strings->items);
}

void *own(owned_memory *owner, void *allocation) {
    APPEND(*owner) = allocation;
    return allocation;
}

void free_owned(owned_memory *owner) {
    for (size_t i = 0; i < owner->count; i++) {
        free(owner->items[i]);
    }
    free(owner->items);
    *owner = (owned_memory){0};
}
