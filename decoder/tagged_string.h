/* JFR's tagged strings. */
#pragma once

#include "decoder/cursor.h"

void skip_string(cursor *in);

/* Returns UTF-8 to be freed, or NULL for a null string. A string that refers to a constant is read
 * as null: look at the tag first. */
char *read_string(cursor *in);
