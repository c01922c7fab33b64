/* Containers for the clone, where malloc is locked for good. They are never freed, and the clone
 * ends when memory does. All zero is an empty one. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/address_range.h"
#include "base/sort.h"

/* The clone's exit statuses, when it gives up. */
typedef enum clone_ending {
    CLONE_GOES_ON = 0,
    CLONE_OUT_OF_MEMORY = 3,
    CLONE_NEAR_GROUP_LIMIT,
    CLONE_NEAR_COMMIT_LIMIT,
    CLONE_TOO_LARGE,
    CLONE_TOO_SLOW,
    CLONE_ENDINGS
} clone_ending;

/* What is left for the host, where the kernel does not overcommit. */
enum { COMMIT_RESERVE = 128 << 20 };

/* Ends the clone unless it can map that many bytes more. */
void keep_commit_reserve(size_t wanted);

/* Zeroed. Only the pages that are touched cost memory. */
void *scratch_map(size_t size);

#define SCRATCH_LIST(type)  \
    struct {                \
        type *items;        \
        size_t count, size; \
    }

/* Gives the place of a new last item, which holds until the next one is added. */
#define SCRATCH_APPEND(list)                                         \
    (*(((list).count + 1) * sizeof *(list).items > (list).size       \
           ? (list).items = scratch_grow((list).items, &(list).size) \
           : (list).items,                                           \
       &(list).items[(list).count++]))

#define SCRATCH_SORT(list, is_before) \
    sort_items((list).items, (list).count, sizeof *(list).items, is_before)

void *scratch_grow(void *items, size_t *size);

/* For sorting items that begin with an address. */
bool starts_before(const void *first, const void *second);

/* In such a sorted list: how many items start at or below `address`. */
#define SCRATCH_COUNT_UP_TO(list, address) \
    count_up_to((list).items, (list).count, sizeof *(list).items, address)

/* A bit for each eight bytes of the address space. */
typedef struct address_set {
    uint64_t **regions;
} address_set;

bool address_set_has(const address_set *set, uintptr_t address);
bool address_set_add(address_set *set, uintptr_t address); /* false if it was there */

/* In order, and each rounded down to eight. */
void address_set_visit(const address_set *set, void (*visit)(void *context, uintptr_t address),
                       void *context);

/* From keys other than 0 to numbers. */
typedef struct number_map {
    struct number_entry *entries;
    size_t count, capacity;
} number_map;

uint32_t number_map_get(const number_map *map, uint64_t key); /* 0 if the key is not there */
void number_map_set(number_map *map, uint64_t key, uint32_t number);
