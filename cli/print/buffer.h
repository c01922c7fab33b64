/* Gathers the text of events. Most of it is that of a few constants, such as stacks, so the text of
 * each is made once in a chunk and then copied. */
#pragma once

#include <stdio.h>
#include <string.h>
#include <tenure_reader.h>

#include "base/offline/dictionary.h"
#include "base/offline/memory.h"

/* Constants can refer to one another without end, so one event is followed only so far. */
enum { MAX_PRINTED_DEPTH = 512, MAX_EVENT_TEXT = 8 << 20 };

/* Set the file, and zero the rest. */
typedef struct print_buffer {
    FILE *file;
    char *text;
    size_t size, room;
    size_t event_start;
    dictionary kept;
    size_t kept_size;
} print_buffer;

/* Writes the rest, and frees the buffer. Call it before the chunk of its values is closed. */
void print_buffer_finish(print_buffer *out);

void end_event(print_buffer *out);

static inline bool is_too_far(const print_buffer *out, int depth) {
    return depth >= MAX_PRINTED_DEPTH || out->size - out->event_start > MAX_EVENT_TEXT;
}

void make_room(print_buffer *out, size_t size);

/* The place for so many more bytes, which the caller fills. */
static inline char *add_space(print_buffer *out, size_t size) {
    if (size >= out->room - out->size) {
        make_room(out, size);
    }
    out->size += size;
    return out->text + out->size - size;
}

static inline void add_bytes(print_buffer *out, const char *bytes, size_t size) {
    memcpy(add_space(out, size), bytes, size);
}

static inline void add_plain(print_buffer *out, const char *text) {
    add_bytes(out, text, strlen(text));
}

/* Adds the text if no output would have to escape any of it. Returns whether it did. */
bool add_if_harmless(print_buffer *out, const char *text);

/* printf would take most of the time. */
void add_digits(print_buffer *out, uint64_t number, int min_digits);
void add_hexadecimal(print_buffer *out, uint64_t number);
void add_integer(print_buffer *out, int64_t number);

typedef void value_printer(print_buffer *out, tenure_value *value, int depth);

/* Calls `print`, unless the value is a constant whose text at that depth is known. */
void add_remembered(print_buffer *out, tenure_value *value, int depth, value_printer *print);
