/* The process's anonymous memory as the kernel lists it, and how much of a range is resident. */
#pragma once

#include "base/address_range.h"
#include "base/arena.h"

typedef enum region_kind {
    REGION_PRIVATE,
    REGION_SHARED,
    REGION_BREAK,
    REGION_ARENA, /* it has the shape of a heap of glibc's, other than the main one */
    REGION_MAIN_STACK,
} region_kind;

typedef struct memory_region {
    address_range range;
    region_kind kind;
} memory_region;

typedef struct memory_map {
    arena_array regions; /* by address; without files, and without what cannot be accessed */
    bool is_known;       /* else one private region stands for all */
    bool lacks_counts;   /* the kernel would not tell, so all pages were taken as resident */
    size_t exact_bytes_left;
} memory_map;

/* Set up `regions` once. Each reading renews the allowance of work for the counts below. */
void memory_map_read(memory_map *map);

/* NULL if there is none. */
memory_region *memory_map_find(const memory_map *map, uintptr_t address);

/* In whole pages. Exact up to half a gibibyte a reading; beyond that, large ranges are probed at
 * scattered places, and more closely at an edge. */
double memory_map_resident_bytes(memory_map *map, address_range range);
