#pragma once

#include <stdint.h>

struct tenure_heap {
    uint16_t id;
    char name[64];
};

/* NULL past the last heap. */
const char *heap_name(uint16_t heap_id);
