#include "stacks/code_points.h"

#include "platform/lock.h"

/* Any growth of the map may mean other code at an address, but seldom does, and each new point
 * makes new stacks. So after a few, it is left to a checkpoint to notice. */
enum { MAX_SPLITS = 3 };

/* Most programs with generated code never write a map, and should not pay a system call a sample.
 */
enum { EAGER_WALKS = 1024, WALKS_PER_LOOK = 64 };

uint32_t code_points_map_size(code_points *points) {
    if (!points->path.text[0]) {
        points->path = perf_map_own_path();
    }
    uint32_t walks = points->walks_without_map;
    uint32_t size =
        walks < EAGER_WALKS || walks % WALKS_PER_LOOK == 0 ? perf_map_size(&points->path) : 0;
    points->walks_without_map = size ? 0 : walks + 1;
    return size;
}

static code_point *add(code_points *points, uintptr_t address, uint32_t map_size, uint32_t splits) {
    arena *memory = points->memory;
    code_point *added = arena_has_room(memory) ? arena_allocate(memory, sizeof *added) : NULL;
    if (!added) {
        return NULL;
    }
    added->key = added->address = address;
    added->id = ++points->last_id;
    added->last_map_size = added->first_map_size = map_size;
    added->splits = splits;
    HASH_ADD(hh, points->all, key, sizeof added->key, added);
    if (!HASH_WAS_ADDED(added)) {
        arena_free(memory, added, sizeof *added);
        return NULL;
    }
    return added;
}

code_point *code_points_note(code_points *points, uintptr_t address, uint32_t map_size) {
    assert(lock_is_held(LOCK_SAMPLER));
    code_point *latest = NULL;
    HASH_FIND(hh, points->all, &address, sizeof address, latest);
    if (!latest) {
        return add(points, address, map_size, 0);
    }
    bool is_retired = latest->is_retired;
    if (!is_retired && (map_size == latest->last_map_size || latest->splits == MAX_SPLITS)) {
        latest->last_map_size = map_size ? map_size : latest->last_map_size;
        return latest;
    }
    latest->key = 0; /* hidden from look-ups, in the same bucket */
    return add(points, address, map_size, is_retired ? 0 : latest->splits + 1);
}

void code_points_remove_unused(code_points *points) {
    assert(lock_is_held(LOCK_SAMPLER));
    arena *memory = points->memory;
    for (code_point *each = points->all, *next = NULL; each; each = next) {
        next = each->hh.next;
        if (each->uses == 0) {
            HASH_DEL(points->all, each);
            arena_free(memory, each, sizeof *each);
        }
    }
}
