/* Reading the kernel's text files without malloc. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* What follows `prefix`, or NULL if the text does not start with it. */
const char *after_prefix(const char *text, const char *prefix);

/* Lines come without their ends. Returns 0 or a negated errno, also after a line that was too
 * long, and of which only the end came. */
int read_lines(const char *path, void (*visit)(void *context, const char *line), void *context);

/* Sets each number from the line that starts with its label; leaves it alone if there is none. */
void read_labelled_numbers(const char *path, const char *const *labels, uint64_t *numbers,
                           size_t count);
