#include "checkpoint/sorted_set.h"

#include <string.h>

static uint32_t id_at(const sorted_set *set, size_t index) {
    return *(const uint32_t *)arena_array_at(set, index);
}

static size_t first_not_below(const sorted_set *set, uint32_t id) {
    size_t low = 0;
    for (size_t high = set->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (id_at(set, middle) < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

bool sorted_set_insert(sorted_set *set, const void *item) {
    size_t place = first_not_below(set, *(const uint32_t *)item);
    if (!arena_array_append(set, item)) {
        return false;
    }
    memmove(arena_array_at(set, place + 1), arena_array_at(set, place),
            (set->count - 1 - place) * set->item_size);
    memcpy(arena_array_at(set, place), item, set->item_size);
    return true;
}

void *sorted_set_find(const sorted_set *set, uint32_t id) {
    size_t place = first_not_below(set, id);
    return place < set->count && id_at(set, place) == id ? arena_array_at(set, place) : NULL;
}

void sorted_set_filter(sorted_set *set, bool (*keep)(void *context, void *item), void *context) {
    size_t kept = 0;
    for (size_t i = 0; i < set->count; i++) {
        if (keep(context, arena_array_at(set, i))) {
            memmove(arena_array_at(set, kept++), arena_array_at(set, i), set->item_size);
        }
    }
    set->count = kept;
}
