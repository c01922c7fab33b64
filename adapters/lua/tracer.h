/* Who holds Lua's objects. The search can come in the middle of any change, so a fault costs only
 * one object's references. */
#pragma once

#include "adapters/lua/attachment.h"

/* Or, for a Lua that is laid out otherwise, notes why there is none. */
void set_lua_tracer(lua_State *state, attachment *self);
