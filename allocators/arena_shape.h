/* Recognises an allocator's memory by its mapping alone, without reading it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* glibc reserves its secondary arenas in aligned heaps of this size, unless on huge pages. */
enum { HEAP_RESERVATION = 64 << 20 };

/* The range includes the part that is only reserved. */
static inline bool could_be_arena_heap(uintptr_t start, uintptr_t end) {
    return (start | end) % HEAP_RESERVATION == 0;
}
