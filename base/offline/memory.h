/* Allocation for the reading half, which is a tool of its own and ends when memory does. */
#pragma once

#include <stdlib.h>
#include <string.h>

void *allocate(size_t count, size_t size); /* zeroed */
char *copy_string(const char *text);
__attribute__((format(printf, 1, 2))) char *format_string(const char *format, ...);

#define NEW(type) ((type *)allocate(1, sizeof(type)))

/* An array that grows. All zero is empty; free its `items`. */
#define LIST(type)    \
    struct {          \
        type *items;  \
        size_t count; \
    }

/* Adds a zeroed item, and gives its place, which holds until the next one is added. */
#define APPEND(list)                                                                            \
    (*((list).items = with_room((list).items, (list).count, sizeof(__typeof__(*(list).items))), \
       &(list).items[(list).count++]))

/* The item at that place, after adding as many zeroed ones as that takes. */
#define GROWN_TO(list, index)             \
    (*({                                  \
        while ((list).count <= (index)) { \
            (void)APPEND(list);           \
        }                                 \
        &(list).items[index];             \
    }))

#define ITEM_OR_NULL(list, index) ((index) < (list).count ? &(list).items[index] : NULL)

#define SORT(list, compare)                                                                       \
    ((list).count ? qsort((list).items, (list).count, sizeof(__typeof__(*(list).items)), compare) \
                  : (void)0)

/* For comparison functions. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

void *with_room(void *items, size_t count, size_t item_size);

/* Owns its strings. */
typedef LIST(char *) string_list;

void string_list_free(string_list *strings);

/* Owns many allocations, to free them together. All zero is empty. */
typedef LIST(void *) owned_memory;

void *own(owned_memory *owner, void *allocation); /* returns the allocation */
void free_owned(owned_memory *owner);

__attribute__((noreturn)) void out_of_memory(void);
