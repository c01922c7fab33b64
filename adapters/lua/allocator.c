#include "adapters/lua/allocator.h"

#include <lauxlib.h>
#include <stdlib.h>

#include "adapters/lua/frames.h"
#include "adapters/uncounted.h"

#pragma weak luaL_newstate /* a host that does not call it may not have it */

const char *name_of_kind(size_t kind) {
    static const char *const names[] = {
        [LUA_TSTRING] = "string",        [LUA_TTABLE] = "table",   [LUA_TFUNCTION] = "function",
        [LUA_TUSERDATA] = "userdata",    [LUA_TTHREAD] = "thread", [LUA_NUMTYPES] = "upvalue",
        [LUA_NUMTYPES + 1] = "prototype"};
    const char *name = kind < sizeof names / sizeof *names ? names[kind] : NULL;
    return name ? name : "slots"; /* of a table, a stack or a prototype */
}

/* The inner allocator runs unsampled, or a preloaded tenure would count it as malloc's too. */
__attribute__((noinline)) static void *allocate_slowly(attachment *self, void *old, size_t old_size,
                                                       size_t size, const void *caller) {
    if (size == 0) {
        tenure_free(self->heap, old);
        return self->allocate(self->allocator, old, old_size, 0);
    }
    void *block = UNCOUNTED(self->allocate(self->allocator, old, old_size, size));
    if (old && block) {
        tenure_free(self->heap, old);
    }
    if (tenure_sample_due(size)) {
        self->can_walk = !old || can_walk_during_resize();
        note_end_of_marking(self);
        if (tenure_record_alloc(self->heap, block, size, caller)) {
            /* For a new block, Lua passes the kind of object in place of the old size. */
            tenure_set_type(self->heap, block, name_of_kind(old ? LUA_TNIL : old_size));
        }
    }
    return block;
}

/* A free counts no bytes, which spares a branch that could not be predicted. */
static void *allocate_and_count(void *context, void *old, size_t old_size, size_t size) {
    attachment *self = context;
    if (tenure_maybe_sampled(old) || tenure_sample_due(size)) {
        return allocate_slowly(self, old, old_size, size, __builtin_return_address(0));
    }
    return self->allocate(self->allocator, old, old_size, size);
}

/* Does what Lua's own allocator would. That saves a call, which costs as much as the counting. */
static void *allocate_from_malloc(void *self, void *old, size_t old_size, size_t size) {
    if (!old && size == 0) {
        return NULL;
    }
    if ((old && tenure_maybe_sampled(old)) || (size > 0 && tenure_sample_due(size))) {
        return allocate_slowly(self, old, old_size, size, __builtin_return_address(0));
    }
    if (size == 0) {
        free(old);
        return NULL;
    }
    return old ? realloc(old, size) : malloc(size);
}

static void *allocate_and_count_once(void *context, void *old, size_t old_size, size_t size) {
    return allocate_slowly(context, old, old_size, size, __builtin_return_address(0));
}

static void allocate_below(const attachment *self) {
    void *block = self->allocate(self->allocator, NULL, 0, 1);
    self->allocate(self->allocator, block, block ? 1 : 0, 0);
    free(malloc(1));
}

/* Whether tenure also sees the allocator underneath, or the malloc that it may draw on. */
static bool is_counted_below(const attachment *self) {
    return REACHES_HOOKS(allocate_below(self));
}

static bool is_luas_own(const attachment *self) {
    lua_State *plain = luaL_newstate ? luaL_newstate() : NULL;
    if (!plain) {
        return false;
    }
    void *context = NULL;
    bool is_same = lua_getallocf(plain, &context) == self->allocate && context == self->allocator;
    lua_close(plain);
    return is_same;
}

/* Lua may have been built with another malloc. Ours hands a block out again once it is freed. */
static bool shares_our_heap(const attachment *self) {
    enum { SIZE = 40 };
    void *ours = malloc(SIZE);
    uintptr_t address = (uintptr_t)ours;
    free(ours);
    void *theirs = self->allocate(self->allocator, NULL, 0, SIZE);
    bool is_shared = address && (uintptr_t)theirs == address;
    self->allocate(self->allocator, theirs, theirs ? SIZE : 0, 0);
    return is_shared;
}

lua_Alloc choose_allocator(const attachment *self) {
    if (is_counted_below(self)) {
        return allocate_and_count_once;
    }
    return shares_our_heap(self) && is_luas_own(self) ? allocate_from_malloc : allocate_and_count;
}
