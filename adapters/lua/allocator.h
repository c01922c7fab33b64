/* The functions that take the place of a state's allocator. */
#pragma once

#include "adapters/lua/attachment.h"

/* The fastest that is right for the allocator underneath. Its context must be `self`. */
lua_Alloc choose_allocator(const attachment *self);
