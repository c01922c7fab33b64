/* Finds the sites whose samples cannot all be live, since their frees went past the hooks. It goes
 * by addresses, which untouched and swapped memory has too. docs/statistics.md has the two tests.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/offline/memory.h"

typedef struct placed_sample {
    uint64_t address, size;
    double weight, born_s;
    size_t trace_index, site;
    bool is_impossible;
} placed_sample;

typedef LIST(placed_sample) placed_samples;

/* The samples must be of one heap and one chunk; their order is lost. Sets the flags of the sites.
 */
void find_missed_frees(placed_samples samples, bool *has_missed_frees);
