/* Text for the reading half: its encodings, its lines, and building it. */
#pragma once

#include <stdio.h>

/* From one of iconv's encodings to valid UTF-8, with U+FFFD for bad bytes. Free the result. */
char *decode_text(const char *encoding, const void *bytes, size_t size);

/* The same for a string that ought to be UTF-8, such as a path. */
char *valid_utf8(const char *text);

/* Gathers what is written to a stream. */
typedef struct text_builder {
    FILE *out;
    char *text;
    size_t size;
} text_builder;

FILE *text_begin(text_builder *builder);
char *text_end(text_builder *builder); /* closes the stream; free the result */

/* The next line without its end, which may be LF, CR or both. NULL at the end of the file, or after
 * an error. Free the result. */
char *read_line(FILE *file);
