/* The number that the processes of one `tenure run` share. A run inside another keeps the upper
 * bits, and is a part of the outermost one too. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The first is what a chunk says whose recorder knew of no runs. */
enum { UNKNOWN_RUN = 0, NO_RUN = 1 };

enum { INNER_RUN_BITS = 20 };

static inline uint64_t outermost_run(uint64_t run_id) {
    return run_id >> INNER_RUN_BITS << INNER_RUN_BITS;
}

static inline bool run_includes(uint64_t run_id, uint64_t other) {
    return other == run_id || outermost_run(other) == run_id;
}

/* `text` may be NULL. */
uint64_t parse_run_id(const char *text);

/* `outer` may be NO_RUN. */
uint64_t new_run_id(uint64_t outer);
