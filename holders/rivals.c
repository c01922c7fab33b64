/* An object has one path, but it may be in a list and in a table too, and freeing it takes both. */
#include "holders/search.h"

enum { MAX_CONTESTED = 1 << 18 };

static void scan_sharer(void *search, uintptr_t key) {
    uint32_t place = (uint32_t)(key / place_key(0) - 1);
    if (place < ((tenure_search *)search)->surely_reached) {
        search_scan_object(search, place, SCAN_FOR_RIVALS, DOUBT_NONE);
    }
}

void find_rivals(tenure_search *search) {
    address_set_visit(&search->sharers, scan_sharer, search);
}

/* Of two roots that differ, at least one is not the object's own. */
void note_rival(tenure_search *search, uintptr_t object, const found_pointer *pointer) {
    if (pointer->is_link || !address_set_has(&search->on_paths, object) ||
        doubt_of(&search->families, pointer) >= DOUBT_SUSPECT) {
        return;
    }
    uint32_t root = root_after_joins(search, search->source.root);
    uint32_t first = number_map_get(&search->rivals[0], object);
    if (!first && search->rivals[0].count < MAX_CONTESTED) {
        number_map_set(&search->rivals[0], object, root + 1);
    } else if (first && !number_map_get(&search->rivals[1], object) &&
               search->roots.items[first - 1].origin != search->roots.items[root].origin) {
        number_map_set(&search->rivals[1], object, root + 1);
    }
}

found_root *rival_for(const tenure_search *search, uintptr_t object, const found_root *root) {
    for (size_t i = 0; i < 2; i++) {
        uint32_t number = number_map_get(&search->rivals[i], object);
        found_root *rival = number ? &search->roots.items[number - 1] : NULL;
        if (rival && rival->origin != root->origin && rival->kind == root->kind) {
            return rival;
        }
    }
    return NULL;
}
