#pragma once

#include <stddef.h>

/* How many units it takes to hold `amount`. */
static inline size_t units_for(size_t amount, size_t unit) {
    return (amount + unit - 1) / unit;
}

static inline size_t round_up(size_t amount, size_t unit) {
    return units_for(amount, unit) * unit;
}
