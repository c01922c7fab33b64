/* Pointers that the search has found, in a few bytes each. */
#pragma once

#include "holders/clone/packed_list.h"

#define FROM_ROOT UINT32_MAX

typedef struct reference {
    uintptr_t object;
    uint32_t holder; /* its place in the queue, or FROM_ROOT */
    uint32_t field;  /* as in a chain_link */
    uint32_t root;   /* the place in the list of roots of the one that it hangs from */
    uint32_t family;
} reference;

/* All zero is empty. */
typedef struct reference_list {
    size_t count;
    packed_list objects, holders, fields, roots, families;
} reference_list;

static inline void reference_append(reference_list *list, reference added) {
    packed_append(&list->objects, added.object);
    packed_append(&list->holders, added.holder);
    packed_append(&list->fields, added.field);
    packed_append(&list->roots, added.root);
    packed_append(&list->families, added.family);
    list->count++;
}

static inline reference reference_at(const reference_list *list, size_t place) {
    return (reference){packed_at(&list->objects, place), (uint32_t)packed_at(&list->holders, place),
                       (uint32_t)packed_at(&list->fields, place),
                       (uint32_t)packed_at(&list->roots, place),
                       (uint32_t)packed_at(&list->families, place)};
}
