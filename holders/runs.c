/* A root that points into the middle of a list is mostly a stale word, or a cursor. The shortest
 * path would attribute the rest of the list to it, and so hide the root that holds the whole. */
#include "holders/search.h"

uint32_t root_after_joins(const tenure_search *search, uint32_t root) {
    for (uint32_t above = 0; (above = number_map_get(&search->tops, root + 1));) {
        root = above - 1;
    }
    return root;
}

void join_runs(tenure_search *search) {
    number_map places = {0}; /* by the rooted objects, plus one */
    for (uint32_t place = 0; search->second_holders.count && place < search->surely_reached;
         place++) {
        if (packed_at(&search->queue.holders, place) == FROM_ROOT) {
            number_map_set(&places, packed_at(&search->queue.objects, place), place + 1);
        }
    }
    for (uint32_t i = 0; i < search->second_holders.count; i++) {
        reference link = search->second_holders.items[i].link;
        uint32_t place = number_map_get(&places, link.object);
        if (!place || number_map_get(&search->joins, link.object)) {
            continue;
        }
        reference own = reference_at(&search->queue, place - 1);
        found_root *root = &search->roots.items[own.root];
        if (link.holder == FROM_ROOT) {
            root->other_global = search->roots.items[link.root].address;
        }
        if (link.holder >= search->surely_reached ||
            doubt_of(&search->families, &search->second_holders.items[i].pointer) >=
                DOUBT_SUSPECT) {
            continue;
        }
        uint32_t top = root_after_joins(search, link.root);
        uint32_t own_top = root_after_joins(search, own.root);
        if (top != own_top && !root->is_exact && search->roots.items[top].kind == root->kind) {
            number_map_set(&search->joins, link.object, i + 1);
            number_map_set(&search->tops, own_top + 1, top + 1);
            family_merge(&search->families, link.family, own.family);
        }
    }
}

reference joined_reference_at(const tenure_search *search, uint32_t place) {
    reference entry = reference_at(&search->queue, place);
    uint32_t join = entry.holder == FROM_ROOT ? number_map_get(&search->joins, entry.object) : 0;
    return join ? search->second_holders.items[join - 1].link : entry;
}
