#include "allocators/allocator.h"

#include <stdio.h>
#include <string.h>
#include <tenure_host.h>

#include "platform/libc.h"

static const allocator *const known[] = {&glibc_allocator, &jemalloc_allocator};

static const allocator *allocator_of(const void *malloc_function) {
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        if (known[i]->serves(malloc_function)) {
            return known[i];
        }
    }
    return NULL;
}

usage_function *usage_of_malloc(const void *malloc_function) {
    const allocator *found = allocator_of(malloc_function);
    return found ? found->used_bytes : NULL;
}

void set_tracer_for_malloc(tenure_heap *heap, const void *malloc_function) {
    const allocator *found = allocator_of(malloc_function);
    if (found) {
        tenure_heap_set_tracer(heap, &found->tracer);
        return;
    }
    static char obstacle[160];
    const struct link_map *module = libc_module_at(malloc_function).link_map;
    snprintf(obstacle, sizeof obstacle,
             "malloc comes from %.64s, and tenure can search only glibc's and jemalloc's",
             module ? basename(module->l_name) : "no library");
    tenure_heap_set_search_obstacle(heap, obstacle);
}
