#include "adapters/lua/references.h"

#include <string.h>

#include "holders/clone/scratch.h"
#include "platform/fault_guard.h"

/* The keys of a larger table are data, not names. */
enum { LOG_OF_MOST_FIELDS = 6 };

typedef struct object_scan {
    tenure_search *search;
    const void *object;
} object_scan;

static address_set root_tables, rooted_locals;

void note_rooted_local(const lua_object *object) {
    address_set_add(&rooted_locals, (uintptr_t)object);
}

bool note_root_table(const lua_table *table) {
    return address_set_add(&root_tables, (uintptr_t)table);
}

/* An object's own tag agrees with a value's, unless another thread was just writing that. */
static const lua_object *object_in(const lua_object *object, uint8_t tag) {
    return tag & TAG_IS_COLLECTED && object && object->tag == (tag & ~TAG_IS_COLLECTED) ? object
                                                                                        : NULL;
}

static void refer_to_variable(tenure_search *search, const char *name, const lua_value *value) {
    const lua_object *object = object_in(value->object, value->tag);
    if (!address_set_has(&rooted_locals, (uintptr_t)object)) {
        tenure_search_reference(search, name, object);
    }
}

static void refer_to_values(tenure_search *search, const lua_value *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        tenure_search_reference(search, NULL, object_in(values[i].object, values[i].tag));
    }
}

/* Tables */

static const char *name_of(const lua_entry *entry) {
    return entry->key_tag == (TAG_SHORT_STRING | TAG_IS_COLLECTED)
               ? ((const lua_string *)entry->key)->text
               : NULL;
}

void visit_fields(const lua_table *table, field_visitor *visit, void *context) {
    for (size_t i = 0; i < (size_t)1 << table->log_entries; i++) {
        const lua_entry *entry = &table->entries[i];
        if (object_in(entry->value, entry->value_tag) && name_of(entry)) {
            visit(context, name_of(entry), entry->value);
        }
    }
}

static void take_mode(void *mode, const char *name, const lua_object *value) {
    if (value->tag == TAG_SHORT_STRING && strcmp(name, "__mode") == 0) {
        *(const char **)mode = ((const lua_string *)value)->text;
    }
}

size_t array_size(const lua_table *table) {
    size_t size = 1;
    while (size < table->array_limit) {
        size *= 2;
    }
    return table->flags & TABLE_LIMIT_IS_A_HINT && table->array_limit ? size : table->array_limit;
}

/* Weak references hold nothing. The values of weak keys count as held, which they are until their
 * keys die. */
static void scan_table(tenure_search *search, const lua_table *table) {
    const char *mode = "";
    if (table->metatable) {
        visit_fields(table->metatable, take_mode, &mode);
        tenure_search_reference(search, "metatable", table->metatable);
    }
    bool holds_values = !strchr(mode, 'v');
    bool has_roots = address_set_has(&root_tables, (uintptr_t)table);
    tenure_search_block(search, table->array);
    tenure_search_block(search, table->entries);
    refer_to_values(search, table->array, holds_values ? array_size(table) : 0);
    for (size_t i = 0; i < (size_t)1 << table->log_entries; i++) {
        const lua_entry *entry = &table->entries[i];
        if ((entry->value_tag & 0xf) == LUA_TNIL) {
            continue;
        }
        if (holds_values && !(has_roots && name_of(entry))) {
            tenure_search_reference(
                search, table->log_entries <= LOG_OF_MOST_FIELDS ? name_of(entry) : NULL,
                object_in(entry->value, entry->value_tag));
        }
        if (!strchr(mode, 'k')) {
            tenure_search_reference(search, NULL, object_in(entry->key, entry->key_tag));
        }
    }
}

/* Functions and threads */

static void scan_function(tenure_search *search, const lua_function *function) {
    const lua_prototype *prototype = function->prototype;
    for (int i = 0; prototype && i < function->upvalue_count; i++) {
        const lua_upvalue *upvalue = function->upvalues[i];
        const lua_string *name = prototype->upvalues[i].name;
        if (upvalue) {
            tenure_search_block(search, upvalue);
            refer_to_variable(search, name ? name->text : NULL, upvalue->value);
        }
    }
    tenure_search_reference(search, NULL, prototype);
}

static void scan_prototype(tenure_search *search, const lua_prototype *prototype) {
    const void *blocks[] = {prototype->constants,       prototype->code,
                            prototype->children,        prototype->upvalues,
                            prototype->debug_blocks[0], prototype->debug_blocks[1],
                            prototype->debug_blocks[2]};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) {
        tenure_search_block(search, blocks[i]);
    }
    tenure_search_reference(search, NULL, prototype->source);
    refer_to_values(search, prototype->constants, (size_t)prototype->constant_count);
    for (int i = 0; i < prototype->child_count; i++) {
        tenure_search_reference(search, NULL, prototype->children[i]);
    }
}

/* A running Lua function does not keep the thread's top up to date. */
static void scan_thread(tenure_search *search, const lua_thread *thread) {
    bool runs_lua = thread->call->function->tag == (TAG_LUA_FUNCTION | TAG_IS_COLLECTED);
    const lua_value *top =
        runs_lua && thread->call->top > thread->top ? thread->call->top : thread->top;
    tenure_search_block(search, (const char *)thread - LUA_EXTRASPACE);
    tenure_search_block(search, thread->stack);
    const lua_call *call = thread->call;
    for (int i = 0; call->next && i < thread->call_count; i++) {
        call = call->next;
    }
    for (int i = 0; call && i < thread->call_count; i++, call = call->previous) {
        tenure_search_block(search, call);
    }
    if (thread->stack && top > thread->stack && top - thread->stack <= LUAI_MAXSTACK) {
        for (const lua_value *slot = thread->stack; slot < top; slot++) {
            refer_to_variable(search, NULL, slot);
        }
    }
}

static void scan_object(void *context) {
    tenure_search *search = ((object_scan *)context)->search;
    const void *object = ((object_scan *)context)->object;
    const lua_c_closure *closure = object;
    const lua_userdata *userdata = object;
    switch (((const lua_object *)object)->tag) {
    case LUA_TTABLE:
        scan_table(search, object);
        break;
    case TAG_LUA_FUNCTION:
        scan_function(search, object);
        break;
    case TAG_C_CLOSURE:
        refer_to_values(search, closure->upvalues, closure->upvalue_count);
        break;
    case LUA_TUSERDATA:
        tenure_search_reference(search, "metatable", userdata->metatable);
        refer_to_values(search, userdata->values, userdata->value_count);
        break;
    case LUA_TTHREAD:
        scan_thread(search, object);
        break;
    case TAG_PROTOTYPE:
        scan_prototype(search, object);
        break;
    default:
        break;
    }
}

void list_lua_references(void *unused, tenure_search *search, const void *object) {
    (void)unused;
    survives_call(scan_object, &(object_scan){search, object});
}
