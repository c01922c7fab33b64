/* Embeds two Lua states, and resumes a coroutine of one from C. Compiled by its test. */
#include <lauxlib.h>
#include <lualib.h>
#include <stdlib.h>
#include <tenure_lua.h>

static bool is_out_of_memory;

static void *allocate(void *context, void *block, size_t old_size, size_t size) {
    if (size == 0) {
        free(block);
    }
    return size == 0 || is_out_of_memory ? NULL : realloc(block, size);
}

static lua_State *new_state(void) {
    lua_State *state = lua_newstate(allocate, NULL);
    luaL_openlibs(state);
    tenure_lua_attach(state);
    return state;
}

int main(void) {
    static const char script[] = "local function keep_text()\n"
                                 "  kept = string.rep('x', 5000)\n"
                                 "end\n"
                                 "keep_text()";
    if (tenure_start(NULL) != TENURE_OK) {
        return 1;
    }
    lua_State *lasting = new_state();
    lua_gc(lasting, LUA_GCCOLLECT);
    is_out_of_memory = true; /* collections must still be heard of after this */
    lua_gc(lasting, LUA_GCCOLLECT);
    if (luaL_loadstring(lasting, script) != LUA_ERRMEM) { /* its own allocator is still asked */
        return 1;
    }
    is_out_of_memory = false;
    lua_gc(lasting, LUA_GCCOLLECT);
    lua_State *closed = new_state();
    lua_State *coroutine = lua_newthread(lasting);
    int results = 0;
    luaL_loadbuffer(coroutine, script, sizeof script - 1, "@handler.lua");
    tenure_lua_resuming(lasting, coroutine);
    int status = lua_resume(coroutine, lasting, 0, &results) || luaL_dostring(closed, script);
    tenure_lua_resuming(lasting, NULL);
    lua_gc(lasting, LUA_GCCOLLECT);
    lua_gc(closed, LUA_GCCOLLECT);
    lua_close(closed);
    tenure_stop();
    lua_close(lasting);
    return status;
}
