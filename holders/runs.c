/* A root that points into the middle of a list is mostly a stale word, or a cursor. The shortest
 * path would attribute the rest of the list to it, and so hide the root that holds the whole. */
#include "holders/search.h"

#include <string.h>

bool are_of_one_kind(const tenure_search *search, uintptr_t first, uintptr_t second) {
    const tenure_tracer *tracer = search->tracer;
    const char *types[2] = {"", ""};
    return tracer->measure &&
           tracer->measure(tracer->context, (const void *)first, &types[0]) ==
               tracer->measure(tracer->context, (const void *)second, &types[1]) &&
           strcmp(types[0] ? types[0] : "", types[1] ? types[1] : "") == 0;
}

/* `tops` has, for a root that has given way, one more than the root that it gave way to. */
static uint32_t top_of(const number_map *tops, uint32_t root) {
    for (uint32_t above = 0; (above = number_map_get(tops, root + 1));) {
        root = above - 1;
    }
    return root;
}

void join_runs(tenure_search *search) {
    number_map tops = {0};
    number_map roots = {0}; /* one more than the places of the rooted objects' */
    for (uint32_t place = 0; place < search->surely_reached; place++) {
        if (packed_at(&search->queue.holders, place) == FROM_ROOT) {
            reference entry = reference_at(&search->queue, place);
            number_map_set(&roots, entry.object, entry.root + 1);
        }
    }
    for (uint32_t i = 0; i < search->second_holders.count; i++) {
        reference link = search->second_holders.items[i];
        uint32_t own = number_map_get(&roots, link.object);
        if (!own-- || number_map_get(&search->joins, link.object)) {
            continue;
        }
        found_root *root = &search->roots.items[own];
        if (link.holder == FROM_ROOT) {
            root->other_global = search->roots.items[link.root].address;
        }
        uint32_t top = link.holder < search->surely_reached ? top_of(&tops, link.root) : own;
        if (top != top_of(&tops, own) && search->roots.items[top].kind == root->kind) {
            number_map_set(&search->joins, link.object, i + 1);
            number_map_set(&tops, top_of(&tops, own) + 1, top + 1);
        }
    }
}

reference joined_reference_at(const tenure_search *search, uint32_t place) {
    reference entry = reference_at(&search->queue, place);
    uint32_t join = entry.holder == FROM_ROOT ? number_map_get(&search->joins, entry.object) : 0;
    return join ? search->second_holders.items[join - 1] : entry;
}
