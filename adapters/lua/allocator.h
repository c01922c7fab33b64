/* The functions that take the place of a state's allocator. */
#pragma once

#include "adapters/lua/attachment.h"

/* The fastest that is right for the allocator underneath. Its context must be `self`. */
lua_Alloc choose_allocator(const attachment *self);

/* Of an object's public type, or of one of Lua's inner ones. */
const char *name_of_kind(size_t kind);
