#include "adapters/lua/frames.h"

#include <stdio.h>
#include <string.h>

enum { MAX_COROUTINES = 32 };

typedef struct resume_chain {
    lua_State *threads[MAX_COROUTINES]; /* the running one last */
    int count;
} resume_chain;

bool can_walk_during_resize(void) {
    return strstr(lua_ident, "Lua 5.4.3 ") || strstr(lua_ident, "Lua 5.4.4 ");
}

/* Pops the value, and gives it if it is a coroutine that is under way and not yet in the chain. */
static lua_State *pop_active_coroutine(lua_State *thread, const resume_chain *chain) {
    lua_State *found = lua_tothread(thread, -1);
    lua_pop(thread, 1);
    for (int i = 0; i < chain->count; i++) {
        found = found == chain->threads[i] ? NULL : found;
    }
    lua_Debug frame;
    return found && lua_status(found) == LUA_OK && lua_getstack(found, 0, &frame) ? found : NULL;
}

/* coroutine.resume has the coroutine as its first argument, and a wrapped one as its upvalue. Only
 * a C function's stack has a top that is up to date, and Lua keeps a few spare slots above it. */
static lua_State *resumed_by(lua_State *thread, const resume_chain *chain) {
    lua_Debug frame;
    if (!lua_getstack(thread, 0, &frame) || !lua_getinfo(thread, "S", &frame) ||
        strcmp(frame.what, "C") != 0) {
        return NULL;
    }
    lua_State *found = lua_getlocal(thread, &frame, 1) ? pop_active_coroutine(thread, chain) : NULL;
    if (!found) {
        lua_getinfo(thread, "f", &frame);
        found = lua_getupvalue(thread, -1, 1) ? pop_active_coroutine(thread, chain) : NULL;
        lua_pop(thread, 1);
    }
    return found;
}

static bool push_frame(tenure_stack *stack, const lua_Debug *frame) {
    bool is_c = strcmp(frame->what, "C") == 0;
    const char *file = is_c ? NULL : frame->source[0] == '@' ? frame->source + 1 : frame->short_src;
    const char *name = strcmp(frame->what, "main") == 0 ? "main chunk" : frame->name;
    char described[sizeof frame->short_src + 32];
    if (!name && !is_c) {
        snprintf(described, sizeof described, "function <%s:%d>", basename(frame->short_src),
                 frame->linedefined);
        name = described;
    }
    return !name || tenure_stack_push(stack, name, file, frame->currentline);
}

void push_lua_frames(lua_State *outermost, tenure_stack *stack) {
    resume_chain chain = {.count = 0};
    for (lua_State *thread = outermost; thread && chain.count < MAX_COROUTINES;
         thread = resumed_by(thread, &chain)) {
        chain.threads[chain.count++] = thread;
    }
    /* What string.rep or table.insert allocates belongs to the line that called it. */
    bool has_reached_lua = false;
    while (chain.count > 0) {
        lua_State *thread = chain.threads[--chain.count];
        lua_Debug frame;
        for (int level = 0; lua_getstack(thread, level, &frame); level++) {
            lua_getinfo(thread, "Sln", &frame);
            has_reached_lua |= strcmp(frame.what, "C") != 0;
            if (has_reached_lua && !push_frame(stack, &frame)) {
                return;
            }
        }
    }
}
