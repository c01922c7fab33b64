#include "adapters/lua/tracer.h"

#include <lauxlib.h>
#include <stdio.h>
#include <string.h>
#include <tenure_host.h>

#include "adapters/lua/allocator.h"
#include "adapters/lua/references.h"
#include "platform/fault_guard.h"

enum { LONGEST_ROOT_NAME = 256 };

typedef struct root_listing {
    const attachment *self;
    tenure_search *search;
    const char *module; /* NULL for the globals */
} root_listing;

static void add_field(void *context, const char *name, const lua_object *value) {
    const root_listing *listing = context;
    char whole[LONGEST_ROOT_NAME];
    snprintf(whole, sizeof whole, "%s%s%s", listing->module ? listing->module : "",
             listing->module ? "." : "", name);
    tenure_search_root(listing->search, whole, value);
}

static void add_module(void *context, const char *name, const lua_object *module) {
    root_listing listing = *(const root_listing *)context;
    listing.module = name;
    if (module->tag == LUA_TTABLE && note_root_table((const lua_table *)module)) {
        visit_fields((const lua_table *)module, add_field, &listing);
    }
}

static void add_modules_if_loaded(void *context, const char *name, const lua_object *value) {
    if (value->tag == LUA_TTABLE && strcmp(name, LUA_LOADED_TABLE) == 0) {
        visit_fields((const lua_table *)value, add_module, context);
    }
}

static void list_globals(void *context) {
    const lua_table *registry = ((root_listing *)context)->self->registry;
    add_module(context, NULL, registry->array[LUA_RIDX_GLOBALS - 1].object);
    visit_fields(registry, add_modules_if_loaded, context);
}

/* Lua gives a local by pushing it, over a slot that a running function may be using. */
static void add_locals(const root_listing *listing, lua_State *state, lua_Debug *frame) {
    lua_thread *thread = (lua_thread *)state;
    for (int number = 1;; number++) {
        lua_value overwritten = *thread->top;
        const char *name = lua_getlocal(state, frame, number);
        if (!name) {
            return;
        }
        lua_value local = *--thread->top;
        *thread->top = overwritten;
        char whole[LONGEST_ROOT_NAME];
        snprintf(whole, sizeof whole, "the local %s of %s", name,
                 strcmp(frame->what, "main") == 0 ? "main chunk"
                 : frame->name                    ? frame->name
                                                  : "a function");
        if (local.tag & TAG_IS_COLLECTED && name[0] != '(') {
            note_rooted_local(local.object);
            tenure_search_root(listing->search, whole, local.object);
        }
    }
}

/* From the outermost frame, whose variables last longest. */
static void list_locals(void *context) {
    const root_listing *listing = context;
    lua_State *state = listing->self->main_thread;
    lua_Debug frame;
    int depth = 0;
    while (lua_getstack(state, depth, &frame)) {
        depth++;
    }
    while (depth-- > 0 && lua_getstack(state, depth, &frame) && lua_getinfo(state, "Sn", &frame)) {
        add_locals(listing, state, &frame);
    }
}

static void list_roots(void *self, tenure_search *search) {
    root_listing listing = {self, search, NULL};
    survives_call(list_globals, &listing);
    survives_call(list_locals, &listing);
    tenure_search_follow(search);
    tenure_search_root(search, "the main thread", listing.self->main_thread);
    tenure_search_root(search, "the registry", listing.self->registry);
    tenure_search_root(search, "a coroutine that C resumed", listing.self->resumed_from_c);
}

static size_t measure(void *unused, const void *object, const char **type) {
    (void)unused;
    const lua_string *string = object;
    const lua_table *table = object;
    *type = name_of_kind(string->tag & 0xf);
    switch (string->tag) {
    case TAG_SHORT_STRING:
        return sizeof *string + string->short_length + 1;
    case TAG_LONG_STRING:
        return sizeof *string + string->long_length + 1;
    case LUA_TUSERDATA:
        return sizeof(lua_userdata) + ((const lua_userdata *)object)->size;
    case LUA_TTABLE:
        return sizeof *table + array_size(table) * sizeof *table->array +
               (table->last_free ? sizeof *table->entries << table->log_entries : 0);
    default:
        return 0;
    }
}

/* Reads through the layout what the public functions say too. */
static bool is_layout_known(lua_State *state, const attachment *self) {
    const lua_thread *probe = (const lua_thread *)self->probe;
    const lua_table *registry = lua_topointer(state, LUA_REGISTRYINDEX);
    return probe->tag == LUA_TTHREAD && probe->top - probe->stack == 1 + lua_gettop(self->probe) &&
           probe->top[-1].object == lua_topointer(self->probe, -1) && registry->tag == LUA_TTABLE &&
           registry->array_limit >= LUA_RIDX_GLOBALS &&
           registry->array[LUA_RIDX_MAINTHREAD - 1].object == (const void *)self->main_thread;
}

void set_lua_tracer(lua_State *state, attachment *self) {
    if (!is_layout_known(state, self)) {
        tenure_heap_set_search_obstacle(
            self->heap, "this Lua lays its objects out in a way that tenure does not know");
        return;
    }
    self->registry = lua_topointer(state, LUA_REGISTRYINDEX);
    tenure_tracer tracer = TENURE_TRACER_INIT;
    tracer.context = self;
    tracer.list_roots = list_roots;
    tracer.list_references = list_lua_references;
    tracer.measure = measure;
    tenure_heap_set_tracer(self->heap, &tracer);
}
