/* The implementations of malloc whose heaps can be searched. Each has a folder, like glibc/. */
#pragma once

#include <tenure_paths.h>

typedef struct allocator {
    bool (*serves)(const void *malloc_function);
    tenure_tracer tracer;
} allocator;

extern const allocator glibc_allocator;

/* For an unknown allocator, this is a tracer that refuses every search and says why. */
tenure_tracer tracer_for_malloc(const void *malloc_function);
