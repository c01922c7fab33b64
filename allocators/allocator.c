#include "allocators/allocator.h"

static const allocator *const known[] = {&glibc_allocator};

static const char *refuse_search(void *unused) {
    (void)unused;
    return "the program's malloc is not glibc's";
}

tenure_tracer tracer_for_malloc(const void *malloc_function) {
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        if (known[i]->serves(malloc_function)) {
            return known[i]->tracer;
        }
    }
    tenure_tracer refusing = known[0]->tracer; /* whose other functions are never reached */
    refusing.freeze = refuse_search;
    return refusing;
}
