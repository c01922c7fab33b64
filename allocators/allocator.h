/* The implementations of malloc whose heaps can be searched. Each has a folder, like glibc/. */
#pragma once

#include <tenure_paths.h>

typedef struct allocator {
    bool (*serves)(const void *malloc_function);
    tenure_tracer tracer;
} allocator;

extern const allocator glibc_allocator, jemalloc_allocator;

/* For an unknown allocator, the heap says why it has none. */
void set_tracer_for_malloc(tenure_heap *heap, const void *malloc_function);
