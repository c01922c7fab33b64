/* The implementations of malloc whose heaps can be searched. Each has a folder, like glibc/. */
#pragma once

#include <tenure_paths.h>

/* The bytes in use in the whole heap, or 0 if they cannot be had safely, or in about that time. It
 * takes the allocator's locks. */
typedef uint64_t usage_function(bool is_in_hook, int64_t allowed_ns);

typedef struct allocator {
    bool (*serves)(const void *malloc_function);
    usage_function *used_bytes;
    tenure_tracer tracer;
} allocator;

extern const allocator glibc_allocator, jemalloc_allocator;

/* For an unknown allocator, the heap says why it has none. */
void set_tracer_for_malloc(tenure_heap *heap, const void *malloc_function);

/* NULL for an unknown allocator. */
usage_function *usage_of_malloc(const void *malloc_function);
