/* Asks jemalloc about an address, in the clone. The host never does: it may be inside jemalloc. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Of the pages that jemalloc manages as one: a slab of like blocks, a large block, or free ones. */
typedef struct extent_facts {
    size_t free_blocks, blocks, size; /* in the order of jemalloc's answer */
    size_t block_size;
} extent_facts;

bool is_jemalloc(const void *malloc_function);

/* As an allocator's used_bytes. This alone is for the host. */
uint64_t jemalloc_used_bytes(bool is_in_hook, int64_t allowed_ns);

typedef struct jemalloc_facts {
    const void *code;
    size_t page_size;      /* which can be larger than the kernel's */
    const void *own_local; /* one of its thread-local variables, of the calling thread */
    bool is_5_3_or_later;
} jemalloc_facts;

/* Returns NULL, or why there can be no queries. */
const char *queries_begin(jemalloc_facts *facts);

/* Knows each page of a slab, and the first and last of any other extent. Otherwise all zero. */
extent_facts query_extent(uintptr_t address);
