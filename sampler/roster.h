/* The threads, or the modules, that a chunk can name: those present, and those that are gone but
 * that a live sample still needs. Each part is an array sorted by id. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

/* Each item begins with this. */
typedef struct roster_entry {
    uintptr_t id;
    bool is_gone, is_needed;
} roster_entry;

typedef struct roster {
    arena_array present; /* made anew for each chunk */
    arena_array gone;
} roster;

/* Copies the item in. Returns whether it is listed as gone, which fails without memory. */
bool roster_add(roster *list, roster_entry *item);

bool roster_has_gone(const roster *list, uint32_t id);

/* Marks the item as needed by this chunk. NULL if there is none. */
const void *roster_use(roster *list, uint32_t id);

/* The next item that is needed, from the place `cursor` on. NULL after the last. */
const void *roster_next_needed(const roster *list, size_t *cursor);

/* Removes the items that are not needed, if `release` is NULL or agrees, and clears the marks. */
void roster_sweep(roster *list, bool (*release)(void *context, void *item), void *context);
