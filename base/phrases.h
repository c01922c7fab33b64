/* Amounts as people read them. Safe inside a host. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Short pieces of text, returned by value. */
typedef struct phrase {
    char text[64];
} phrase;

__attribute__((format(printf, 1, 2))) phrase make_phrase(const char *format, ...);

phrase bytes_phrase(double bytes);                            /* "32.1 MB" */
phrase bytes_with_margin_phrase(double bytes, double margin); /* "32.1 ± 2.7 MB" */
phrase duration_phrase(double seconds);                       /* "8.8 s", "3 h 20 min" */
phrase fine_duration_phrase(double seconds);                  /* "850 ns", "12.3 ms", "8.81 s" */
phrase count_phrase(double count);                            /* "13,210" */

static inline bool starts_character(char byte) {
    return (byte & 0xc0) != 0x80;
}

/* In characters, not bytes. */
size_t text_width(const char *text);

/* The place after so many characters, or the end. */
char *after_characters(const char *text, size_t count);

/* Copies as much as fits, and never a part of a character. NULL counts as empty. */
void copy_text(char *target, size_t capacity, const char *text);
