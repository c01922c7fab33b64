/* Leaks that are known, in LeakSanitizer's form: a line `leak:PATTERN` for each. */
#pragma once

#include "analysis/position.h"
#include "base/offline/memory.h"

/* Patterns for fnmatch. All zero suppresses nothing. */
typedef string_list suppressions;

enum { LARGEST_SUPPRESSIONS_FILE = 1 << 20 };

/* Adds the file's patterns. Returns NULL, or what is wrong. `doubt` gets what is probably a
 * mistake, or NULL. The caller frees both. */
char *suppressions_read(suppressions *known, const char *path, char **doubt);

/* Whether a pattern matches the allocation function, or the function, source file or module of any
 * frame. */
bool is_suppressed(const suppressions *known, tenure_symbolizer *symbolizer,
                   const tenure_trace *trace);
