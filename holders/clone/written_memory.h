/* The memory that the process has written to, which is all that can hold a pointer to its heap. */
#pragma once

#include "holders/clone/scratch.h"

typedef struct written_mapping {
    address_range range;
    bool is_swapped; /* in part, so its pages count even if they are not resident */
} written_mapping;

typedef struct written_memory {
    written_mapping *items; /* by address */
    size_t count;
    bool has_wiped_parts; /* which the clone sees as zeros */
} written_memory;

/* Also makes guard pages readable. False if /proc does not list the mappings. */
bool written_memory_read(written_memory *memory);

/* Visits the parts of `range` that have been written, and leaves untouched pages untouched. */
typedef void range_visitor(void *context, address_range part);
void written_memory_visit(const written_memory *memory, address_range range, range_visitor *visit,
                          void *context);
