/* Writing for people. Names come from recordings, so control characters in them are never passed
 * on. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* One line on standard error. */
__attribute__((format(printf, 1, 2))) void complain(const char *format, ...);

/* Text with its control characters spelt out as escapes. Free the result. */
char *printable(const char *text);
void put_text(FILE *out, const char *text);

/* In characters, not bytes. */
size_t text_width(const char *text);

/* Cuts the middle out of text that is wider than `width`. */
void shorten(char *text, size_t width);

typedef enum text_style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_ALARM } text_style;

/* Does nothing unless `out` is a terminal that wants colour. */
void set_style(FILE *out, text_style style);

/* Shows what is taking time, on a terminal only. NULL takes it away. */
void show_progress(const char *activity);

/* Short pieces of text, returned by value. */
typedef struct phrase {
    char text[64];
} phrase;

phrase bytes_phrase(double bytes);                            /* "32.1 MB" */
phrase bytes_with_margin_phrase(double bytes, double margin); /* "32.1 ± 2.7 MB" */
phrase duration_phrase(double seconds);                       /* "8.8 s", "3 h 20 min" */
phrase count_phrase(double count);                            /* "13,210" */
