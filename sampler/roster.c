#include "sampler/roster.h"

#include <string.h>

#include "base/address_range.h"

static size_t items_up_to(const arena_array *items, uintptr_t id) {
    return count_up_to(items->items, items->count, items->item_size, id);
}

static roster_entry *find(const arena_array *items, uint32_t id) {
    size_t count = items_up_to(items, id);
    roster_entry *last = count ? arena_array_at(items, count - 1) : NULL;
    return last && last->id == id ? last : NULL;
}

bool roster_add(roster *list, roster_entry *item) {
    item->is_gone =
        item->is_gone && arena_array_insert(&list->gone, items_up_to(&list->gone, item->id), item);
    if (!item->is_gone) {
        arena_array_insert(&list->present, items_up_to(&list->present, item->id), item);
    }
    return item->is_gone;
}

bool roster_has_gone(const roster *list, uint32_t id) {
    return find(&list->gone, id) != NULL;
}

const void *roster_use(roster *list, uint32_t id) {
    roster_entry *item = find(&list->present, id);
    item = item ? item : find(&list->gone, id);
    if (item) {
        item->is_needed = true;
    }
    return item;
}

const void *roster_next_needed(const roster *list, size_t *cursor) {
    for (size_t present = list->present.count; *cursor < present + list->gone.count;) {
        size_t place = (*cursor)++;
        const roster_entry *item = place < present ? arena_array_at(&list->present, place)
                                                   : arena_array_at(&list->gone, place - present);
        if (item->is_needed) {
            return item;
        }
    }
    return NULL;
}

static void sweep(arena_array *items, bool (*release)(void *context, void *item), void *context) {
    size_t kept = 0;
    for (size_t i = 0; i < items->count; i++) {
        roster_entry *item = arena_array_at(items, i);
        if (item->is_needed || (release && !release(context, item))) {
            item->is_needed = false;
            memmove(arena_array_at(items, kept++), item, items->item_size);
        }
    }
    items->count = kept;
}

void roster_sweep(roster *list, bool (*release)(void *context, void *item), void *context) {
    sweep(&list->present, release, context);
    sweep(&list->gone, release, context);
}
