#include "writer/encode.h"

#include <string.h>

enum { MORE = 0x80 };

uint8_t *encode_varint(uint8_t *out, uint64_t value) {
#pragma GCC unroll 8
    for (int size = 1; value >= MORE && size < JFR_LONGEST_VARINT; size++, value >>= 7) {
        *out++ = (uint8_t)(value | MORE);
    }
    *out++ = (uint8_t)value; /* a ninth byte gives all its eight bits */
    return out;
}

uint8_t *encode_padded_varint(uint8_t *out, uint64_t value, int size) {
    for (; size > 1; size--, value >>= 7) {
        *out++ = (uint8_t)(value | MORE);
    }
    *out++ = (uint8_t)value;
    return out;
}

uint8_t *encode_big_endian(uint8_t *out, uint64_t value, int size) {
    while (size-- > 0) {
        *out++ = (uint8_t)(value >> 8 * size);
    }
    return out;
}

uint8_t *encode_string(uint8_t *out, const char *text) {
    *out++ = text ? JFR_STRING_UTF8 : JFR_STRING_NULL;
    if (!text) {
        return out;
    }
    size_t size = strnlen(text, MAX_STRING_SIZE);
    return mempcpy(encode_varint(out, size), text, size);
}

static uint8_t *encode_field(uint8_t *out, const field_schema *field, const char *record) {
    union {
        uint64_t whole;
        double real;
        const char *text;
    } member = {0};
    if (field->member != NO_MEMBER) {
        memcpy(&member, record + field->member, sizeof member);
    }
    if (field->type == TYPE_STRING) {
        return encode_string(out, member.text);
    }
    if (field->type == TYPE_DOUBLE) {
        return encode_big_endian(out, member.whole, sizeof(double));
    }
    if (field->type == TYPE_FLOAT) {
        union {
            float real;
            uint32_t bits;
        } narrowed = {.real = (float)member.real};
        return encode_big_endian(out, narrowed.bits, sizeof(float));
    }
    return encode_varint(out, field->type == TYPE_INT ? (uint32_t)member.whole : member.whole);
}

uint8_t *encode_record(uint8_t *out, type_id type, const void *record) {
    for (const field_schema *field = chunk_schema[type].fields; field->name; field++) {
        out = encode_field(out, field, record);
    }
    return out;
}

uint8_t *encode_stack_trace_start(uint8_t *out, bool truncated, uint32_t depth) {
    *out++ = truncated;
    return encode_varint(out, depth);
}
