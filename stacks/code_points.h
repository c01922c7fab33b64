/* The addresses in generated code that stacks pass through. A runtime reuses addresses, so one may
 * have several points in turn. Each notes how long the perf map was when it was sampled, by which a
 * checkpoint tells which of the map's lines was in force. */
#pragma once

#include "base/arena_hash.h"
#include "platform/perf_map.h"

typedef struct code_point {
    uintptr_t address; /* inside the call instruction */
    uint32_t id;       /* never reused */
    uint32_t first_map_size;
    _Atomic uint32_t last_map_size;
    _Atomic bool is_retired; /* by a checkpoint: other code is there now */

    uint32_t uses;   /* by stacks */
    uint32_t splits; /* how many points came before it only because the map had grown */
    uintptr_t key;   /* the address, while this is its latest point */
    UT_hash_handle hh;
} code_point;

/* Set `memory`, and zero the rest. All needs the sampler's lock. */
typedef struct code_points {
    arena *memory;
    code_point *all;
    uint32_t last_id;
    uint32_t walks_without_map;
    perf_map_path path;
} code_points;

/* Once for each stack that has generated code. 0 if there is no map, or may be none. */
uint32_t code_points_map_size(code_points *points);

/* NULL if there is no memory. */
code_point *code_points_note(code_points *points, uintptr_t address, uint32_t map_size);

void code_points_remove_unused(code_points *points);
