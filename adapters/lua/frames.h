/* Lua's frames, read from inside its allocator, and so without allocating or raising an error. */
#pragma once

#include <lua.h>
#include <tenure.h>

/* Pushes the frames of whichever coroutine is running, and then those of the ones that resumed it,
 * out to `outermost`. */
void push_lua_frames(lua_State *outermost, tenure_stack *stack);

/* Whether that is safe while a block is being resized. The block may be a stack, and all but two
 * releases of Lua have that stack's pointers in disorder then. */
bool can_walk_during_resize(void);
