/* One Lua state whose allocator has been wrapped. */
#pragma once

#include <lua.h>
#include <tenure.h>

typedef struct attachment {
    lua_Alloc allocate;
    void *allocator;
    tenure_heap *heap;
    lua_State *main_thread, *resumed_from_c;
    const struct lua_table *registry;
    lua_State *probe; /* holds a weak table, which holds the sentinel */
    bool has_marked;  /* in the present cycle */
    bool can_walk;

    bool has_started; /* the module's start awaits its stop */
} attachment;

/* NULL if the state is not attached. */
attachment *attachment_of(lua_State *state);

/* Tells tenure, once in each cycle, if Lua has finished marking. It allocates nothing. */
void note_end_of_marking(attachment *self);
