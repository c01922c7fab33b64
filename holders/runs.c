/* A root that points into the middle of a list is mostly a stale word, or a cursor. The shortest
 * path would put the rest of the list down to it, and so hide the root that holds the whole. */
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

/* `tops` has, for each place, one further up in its tree, or itself. */
static uint32_t top_of(uint32_t *tops, uint32_t place) {
    while (tops[place] != place) {
        place = tops[place] = tops[tops[place]];
    }
    return place;
}

void join_runs(tenure_search *search) {
    if (search->second_holders.count == 0) {
        return;
    }
    reached_object *queue = search->queue.items;
    uint32_t *tops = scratch_map(search->surely_reached * sizeof *tops);
    number_map places = {0}; /* one more than those of the rooted objects */
    for (uint32_t place = 0; place < search->surely_reached; place++) {
        tops[place] = queue[place].holder == FROM_ROOT ? place : tops[queue[place].holder];
        if (tops[place] == place) {
            number_map_set(&places, queue[place].address, place + 1);
        }
    }
    for (size_t i = 0; i < search->second_holders.count; i++) {
        reached_object link = search->second_holders.items[i];
        uint32_t place = number_map_get(&places, link.address) - 1;
        if (place >= search->surely_reached || queue[place].holder != FROM_ROOT) {
            continue;
        }
        found_root *root = &search->roots.items[queue[place].field];
        if (link.holder == FROM_ROOT) {
            root->rival = search->roots.items[link.field].address;
        }
        uint32_t top = link.holder < search->surely_reached ? top_of(tops, link.holder) : place;
        if (top != place && search->roots.items[queue[top].field].kind == root->kind) {
            queue[place] = link;
            tops[place] = top;
        }
    }
}
