/* Writing for people. Names come from recordings, so control characters in them are never passed
 * on. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/phrases.h"

enum { SCREEN_WIDTH = 100 };

static inline const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

/* One line on standard error. */
__attribute__((format(printf, 1, 2))) void complain(const char *format, ...);

/* Text with its control characters spelt out as escapes. Free the result. */
char *printable(const char *text);
void put_text(FILE *out, const char *text);

/* In quotes, if a shell needs them. */
void put_shell_word(FILE *out, const char *word);

void put_right_aligned(FILE *out, const char *text, size_t width);
void put_rest(size_t indent, size_t count, size_t shown); /* "and 3 more", if there are any */

/* Cuts the middle out of text that is wider than `width`. */
void shorten(char *text, size_t width);

typedef enum text_style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_ALARM } text_style;

/* Does nothing unless `out` is a terminal that wants colour. */
void set_style(FILE *out, text_style style);

/* False unless `out` is a terminal. */
bool clear_screen(FILE *out);

/* Shows what is taking time, on a terminal only. NULL takes it away. */
void show_progress(const char *activity);
