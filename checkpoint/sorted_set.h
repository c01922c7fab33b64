/* Items in order of their id, which is each one's first member, a uint32_t. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

typedef arena_array sorted_set;

/* Copies `item` in. False at the arena's limit. Fastest when ids come in rising order. */
bool sorted_set_insert(sorted_set *set, const void *item);

void *sorted_set_find(const sorted_set *set, uint32_t id);

/* Removes the items for which `keep` returns false. */
void sorted_set_filter(sorted_set *set, bool (*keep)(void *context, void *item), void *context);
