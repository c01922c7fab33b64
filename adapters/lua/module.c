/* require("tenure") */
#include <lauxlib.h>
#include <tenure_lua.h>

#include "adapters/lua/attachment.h"

static int push_status(lua_State *state, tenure_status status) {
    if (status == TENURE_OK) {
        lua_pushboolean(state, true);
        return 1;
    }
    luaL_pushfail(state);
    lua_pushstring(state, tenure_last_error());
    return 2;
}

/* Pushes the table at index 1 in the form of TENURE_OPTIONS, so that the same parser reads both. */
static const char *push_option_list(lua_State *state) {
    lua_pushliteral(state, "");
    for (lua_pushnil(state); lua_istable(state, 1) && lua_next(state, 1); lua_settop(state, 3)) {
        luaL_argcheck(state, lua_type(state, 3) == LUA_TSTRING, 1, "options need names");
        const char *escaped = luaL_gsub(state, luaL_tolstring(state, 4, NULL), "\\", "\\\\");
        escaped = luaL_gsub(state, escaped, "\"", "\\\"");
        lua_pushfstring(state, "%s%s=\"%s\",", lua_tostring(state, 2), lua_tostring(state, 3),
                        escaped);
        lua_replace(state, 2);
    }
    return lua_tostring(state, 2);
}

static int start(lua_State *state) {
    luaL_argexpected(state, lua_isnoneornil(state, 1) || lua_istable(state, 1), 1, "table");
    lua_settop(state, 1);
    tenure_options options = TENURE_OPTIONS_INIT;
    options.list = push_option_list(state);
    if (!tenure_lua_attach(state)) {
        return luaL_error(state, "tenure cannot open another heap");
    }
    attachment *self = attachment_of(state);
    tenure_status status = self->has_started ? TENURE_OK : tenure_start(&options);
    self->has_started = status == TENURE_OK;
    return push_status(state, status);
}

static int rotate(lua_State *state) {
    return push_status(state, tenure_rotate());
}

static int stop(lua_State *state) {
    attachment *self = attachment_of(state);
    if (!self || !self->has_started) {
        luaL_pushfail(state);
        lua_pushliteral(state, "this state has not started a recording");
        return 2;
    }
    self->has_started = false;
    return push_status(state, tenure_stop());
}

int luaopen_tenure(lua_State *state) {
    static const luaL_Reg functions[] = {
        {"start", start}, {"rotate", rotate}, {"stop", stop}, {NULL, NULL}};
    luaL_newlib(state, functions);
    return 1;
}
