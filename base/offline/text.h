#pragma once

#include <stddef.h>

/* Bytes in one of iconv's encodings as valid UTF-8, with U+FFFD for what is not. Free the result.
 */
char *decode_text(const char *encoding, const void *bytes, size_t size);

/* The same for a string that ought to be UTF-8, such as a path. */
char *valid_utf8(const char *text);
