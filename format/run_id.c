#include "format/run_id.h"

#include <stdlib.h>

#include "platform/os.h"

uint64_t parse_run_id(const char *text) {
    uint64_t run_id = text ? strtoull(text, NULL, 10) : 0;
    return outermost_run(run_id) ? run_id : NO_RUN;
}

uint64_t new_run_id(uint64_t outer) {
    uint64_t random = os_random_seed();
    return outer == NO_RUN ? (1 + random % UINT32_MAX) << INNER_RUN_BITS
                           : outermost_run(outer) + 1 + random % ((1 << INNER_RUN_BITS) - 1);
}
