/* Reads bytes within bounds. A failure sticks, and every later read gives 0: read the fields, then
 * check once before using any. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "format/jfr.h"

typedef struct cursor {
    const uint8_t *next;
    size_t left;
    bool failed;
} cursor;

static inline void cursor_fail(cursor *in) {
    in->failed = true;
    in->left = 0;
}

/* NULL if there are not that many. */
static inline const uint8_t *cursor_bytes(cursor *in, size_t size) {
    if (in->failed || size > in->left) {
        cursor_fail(in);
        return NULL;
    }
    in->next += size;
    in->left -= size;
    return in->next - size;
}

static inline uint8_t cursor_byte(cursor *in) {
    const uint8_t *byte = cursor_bytes(in, 1);
    return byte ? *byte : 0;
}

static inline uint64_t big_endian(const uint8_t *bytes, size_t size) {
    uint64_t value = 0;
    for (size_t i = 0; bytes && i < size; i++) {
        value = value << 8 | bytes[i];
    }
    return value;
}

static inline uint64_t cursor_varint(cursor *in) {
    uint64_t value = 0;
    for (size_t i = 0; i < in->left; i++) {
        uint64_t byte = in->next[i];
        if (byte < 0x80 || i == JFR_LONGEST_VARINT - 1) {
            in->next += i + 1;
            in->left -= i + 1;
            return value | byte << 7 * i;
        }
        value |= (byte & 0x7f) << 7 * i;
    }
    cursor_fail(in);
    return 0;
}

/* A number of things that each take a byte or more. */
static inline size_t cursor_count(cursor *in) {
    uint64_t count = cursor_varint(in);
    if (count > in->left) {
        cursor_fail(in);
    }
    return in->failed ? 0 : count;
}
