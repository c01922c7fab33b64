/* Which function of another module a call instruction calls. A stack starts at the caller of
 * malloc or calloc, and only the caller's code says which of them that was. */
#pragma once

#include "decoder/debug_file.h"

/* `address` is a frame's: the last byte of the call. Returns the symbol, or NULL unless a file has
 * the code, and the call goes through the module's table of imports. */
const char *imported_call_at(const debug_file *file, uint64_t address);
