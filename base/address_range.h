#pragma once

#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct address_range {
    uintptr_t start, end;
} address_range;

static inline bool range_contains(address_range range, uintptr_t address) {
    return address >= range.start && address < range.end;
}

/* Of the program or library that holds the address, or empty. Takes no lock. */
static inline address_range module_range_at(const void *address) {
    struct dl_find_object module;
    return _dl_find_object((void *)address, &module) == 0
               ? (address_range){(uintptr_t)module.dlfo_map_start, (uintptr_t)module.dlfo_map_end}
               : (address_range){0};
}

static inline bool share_a_module(const void *first, const void *second) {
    return range_contains(module_range_at(first), (uintptr_t)second);
}

/* Of sorted items that each begin with an address: how many start at or below `address`. */
static inline size_t count_up_to(const void *items, size_t count, size_t item_size,
                                 uintptr_t address) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (*(const uintptr_t *)((const char *)items + middle * item_size) <= address) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return low;
}
