#pragma once

#include "sampler/heap.h"

/* NULL past the last heap. */
tenure_heap *heap_with_id(int id);

static inline bool is_usable(const tenure_heap *heap) {
    return heap && heap->is_open;
}
