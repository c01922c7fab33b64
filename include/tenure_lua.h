/* Records a Lua 5.4 state, with Lua's own frames and types: $(pkg-config --libs tenure-lua lua5.4).
 * Call these on the thread that runs the state. */
#ifndef TENURE_LUA_H
#define TENURE_LUA_H

#include "tenure.h"

#ifdef __cplusplus
extern "C" {
#endif

struct lua_State;

/* Samples the state's allocations from now on, as the heap "lua", whenever the process is being
 * recorded. It lasts until the state is closed. Like most of Lua's functions, it raises an error
 * when memory runs out. Returns NULL if no more heaps can be opened. */
TENURE_API tenure_heap *tenure_lua_attach(struct lua_State *state);

/* Coroutines that Lua resumes are found. For one that C resumes, call this before lua_resume, and
 * again with NULL, or the one that ran before, after it. */
TENURE_API void tenure_lua_resuming(struct lua_State *state, struct lua_State *coroutine);

/* The module "tenure", for luaL_requiref. */
TENURE_API int luaopen_tenure(struct lua_State *state);

#ifdef __cplusplus
}
#endif

#endif
