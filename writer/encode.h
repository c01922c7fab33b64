/* JFR's values as bytes. Each function writes at `out`, and returns the end of what it wrote. */
#pragma once

#include <stdint.h>

#include "format/schema.h"

/* Strings are cut to MAX_STRING_SIZE, so a record always fits in MAX_RECORD_SIZE. */
enum { MAX_STRING_SIZE = 4096, MAX_RECORD_SIZE = 16 * 1024 };

uint8_t *encode_varint(uint8_t *out, uint64_t value);

/* In exactly `size` bytes, for a place that is filled in later. */
uint8_t *encode_padded_varint(uint8_t *out, uint64_t value, int size);

uint8_t *encode_big_endian(uint8_t *out, uint64_t value, int size);
uint8_t *encode_string(uint8_t *out, const char *text);

/* `record` is the type's struct in records.h. */
uint8_t *encode_record(uint8_t *out, type_id type, const void *record);

/* The start of a stack trace. `depth` records of TYPE_STACK_FRAME must follow. */
uint8_t *encode_stack_trace_start(uint8_t *out, bool truncated, uint32_t depth);
