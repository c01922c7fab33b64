/* Lua frees each object itself, so samples need no sweep. But garbage stays allocated until a cycle
 * finds it, so tenure must hear of the cycles. An unreachable sentinel tells of them: its weak
 * reference is cleared when marking ends, and its finalizer runs once the sweep has. */
#include "adapters/lua/attachment.h"

#include <lauxlib.h>
#include <stdlib.h>
#include <tenure_lua.h>

#include "adapters/lua/allocator.h"
#include "adapters/lua/frames.h"
#include "adapters/lua/tracer.h"

#define REGISTRY_KEY "tenure.attachment"
#define BOX_TYPE "tenure.box"
#define SENTINEL_TYPE "tenure.sentinel"

void note_end_of_marking(attachment *self) {
    if (!self->has_marked && lua_rawlen(self->probe, 1) == 0) {
        self->has_marked = true;
        tenure_collection_begins(self->heap);
    }
}

static void walk(void *context, tenure_stack *stack) {
    const attachment *self = context;
    if (self->can_walk) {
        push_lua_frames(self->resumed_from_c ? self->resumed_from_c : self->main_thread, stack);
    }
}

/* Cycles */

static attachment **box_at(lua_State *state, int index) {
    return lua_touserdata(state, index);
}

attachment *attachment_of(lua_State *state) {
    lua_getfield(state, LUA_REGISTRYINDEX, REGISTRY_KEY);
    attachment **box = box_at(state, -1);
    lua_pop(state, 1);
    return box ? *box : NULL;
}

/* Pops a sentinel and its metatable, which arms the finalizer. It allocates nothing. */
static void watch_sentinel(lua_State *state, attachment *self) {
    lua_setmetatable(state, -2);
    lua_xmove(state, self->probe, 1);
    lua_rawseti(self->probe, 1, 1);
    self->has_marked = false;
}

/* A new one for each cycle: one that lived on would grow old, and miss the minor collections. */
static int plant_sentinel(lua_State *state) {
    lua_newuserdatauv(state, 0, 0);
    luaL_getmetatable(state, SENTINEL_TYPE);
    watch_sentinel(state, attachment_of(state));
    return 0;
}

static int on_cycle_end(lua_State *state) {
    attachment *self = attachment_of(state);
    if (self) {
        note_end_of_marking(self);
    }
    if (self && self->has_marked) { /* otherwise the state is closing, which is no collection */
        tenure_sweep(self->heap, NULL, NULL);
        lua_pushcfunction(state, plant_sentinel);
        if (lua_pcall(state, 0, 0, 0) != LUA_OK) { /* out of memory: the old one must serve again */
            lua_settop(state, 1);
            lua_getmetatable(state, 1);
            watch_sentinel(state, self);
        }
    }
    return 0;
}

/* Attaching */

static int on_close(lua_State *state) {
    attachment *self = *box_at(state, 1);
    *box_at(state, 1) = NULL;
    if (!self) {
        return 0;
    }
    /* The last look at the heap, before Lua frees it all. */
    if (self->has_started) {
        tenure_stop();
    }
    tenure_heap_close(self->heap);
    self->heap = NULL;
    self->has_marked = true; /* the probe is about to be freed */
    void *context = NULL;
    lua_getallocf(state, &context);
    if (context == self) {
        lua_setallocf(state, self->allocate, self->allocator);
        free(self);
    } /* otherwise someone has wrapped our allocator, and goes on calling it */
    return 0;
}

static void define_type(lua_State *state, const char *name, lua_CFunction finalizer) {
    luaL_newmetatable(state, name);
    lua_pushcfunction(state, finalizer);
    lua_setfield(state, -2, "__gc");
    lua_pop(state, 1);
}

/* A thread of its own, whose stack can be read whatever the others are in the middle of. */
static lua_State *push_probe(lua_State *state) {
    lua_State *probe = lua_newthread(state);
    lua_createtable(state, 1, 0);
    lua_createtable(state, 0, 1);
    lua_pushliteral(state, "v");
    lua_setfield(state, -2, "__mode");
    lua_setmetatable(state, -2);
    lua_xmove(state, probe, 1);
    return probe;
}

tenure_heap *tenure_lua_attach(lua_State *state) {
    luaL_checkstack(state, 5, "attaching tenure");
    attachment *self = attachment_of(state);
    if (self) {
        return self->heap;
    }
    define_type(state, SENTINEL_TYPE, on_cycle_end);
    define_type(state, BOX_TYPE, on_close);
    attachment **box = lua_newuserdatauv(state, sizeof *box, 1);
    *box = NULL;
    luaL_setmetatable(state, BOX_TYPE);
    lua_State *probe = push_probe(state);
    lua_setiuservalue(state, -2, 1);
    lua_setfield(state, LUA_REGISTRYINDEX, REGISTRY_KEY);

    *box = self = calloc(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    self->probe = probe;
    self->has_marked = true; /* the probe says nothing until it has a sentinel */
    lua_rawgeti(state, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
    self->main_thread = lua_tothread(state, -1);
    lua_pop(state, 1);
    tenure_heap_options how = TENURE_HEAP_OPTIONS_INIT;
    how.collected = true;
    how.walk_stack = walk;
    how.context = self;
    self->heap = tenure_heap_open("lua", &how);
    set_lua_tracer(state, self);
    self->allocate = lua_getallocf(state, &self->allocator);
    lua_setallocf(state, choose_allocator(self), self);
    plant_sentinel(state);
    return self->heap;
}

void tenure_lua_resuming(lua_State *state, lua_State *coroutine) {
    attachment *self = lua_checkstack(state, 1) ? attachment_of(state) : NULL;
    if (self) {
        self->resumed_from_c = coroutine;
    }
}
