#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct address_range {
    uintptr_t start, end;
} address_range;

static inline address_range range_at(const void *start, size_t size) {
    return (address_range){(uintptr_t)start, (uintptr_t)start + size};
}

static inline bool range_contains(address_range range, uintptr_t address) {
    return address >= range.start && address < range.end;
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
