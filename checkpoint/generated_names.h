/* Names points in generated code from the perf map.
 *
 * Most runtimes append a line before they run the code, so a point belongs to the last line for its
 * address that the map had when it was first sampled. A later line means that the address has been
 * reused. A JVM instead lists its code when it is asked to, which is after the samples. */
#pragma once

#include "stacks/code_points.h"

typedef struct generated_function {
    uintptr_t address; /* the point's */
    code_point *point;
    /* In the arena, or NULL. If its samples may be of several functions, it has a line for each. */
    char **name;
    bool is_new;

    char *found; /* the rest is for one reading of the map; zero it */
    bool is_found_late, is_reused;
} generated_function;

/* All zero at first. */
typedef struct generated_names {
    uint32_t map_size; /* as it was last read */
    int64_t map_written_ns;
    const char *problem; /* why the map is refused, or NULL */
} generated_names;

/* Sorts the array of functions, sets their names, and retires the points whose code is gone. */
void generated_names_update(generated_names *names, arena_array *functions);
