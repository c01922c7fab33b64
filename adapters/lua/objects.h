/* How Lua 5.4 lays out its objects, which its installed headers do not say. */
#pragma once

#include <lua.h>
#include <stdint.h>

/* The low four bits of a tag are the public type, and the next two tell its variants apart. */
enum {
    TAG_SHORT_STRING = LUA_TSTRING,
    TAG_LONG_STRING = LUA_TSTRING | 1 << 4,
    TAG_LUA_FUNCTION = LUA_TFUNCTION,
    TAG_C_CLOSURE = LUA_TFUNCTION | 2 << 4,
    TAG_PROTOTYPE = LUA_NUMTYPES + 1,
    TAG_IS_COLLECTED = 1 << 6, /* of a value, not of an object */
};

#define OBJECT_HEAD   \
    const void *next; \
    uint8_t tag, mark

typedef struct lua_object {
    OBJECT_HEAD;
} lua_object;

typedef struct lua_value {
    const lua_object *object;
    uint8_t tag;
} lua_value;

typedef struct lua_string {
    OBJECT_HEAD;
    uint8_t extra, short_length;
    size_t long_length;
    char text[];
} lua_string;

typedef struct lua_entry {
    const lua_object *value;
    uint8_t value_tag, key_tag;
    const lua_object *key;
} lua_entry;

typedef struct lua_table {
    OBJECT_HEAD;
    uint8_t flags, log_entries;
    unsigned array_limit;
    const lua_value *array;
    const lua_entry *entries, *last_free;
    const struct lua_table *metatable;
    const void *gray_list;
} lua_table;

/* If so, the array's size is the next power of two from its limit. */
enum { TABLE_LIMIT_IS_A_HINT = 1 << 7 };

typedef struct lua_upvalue {
    OBJECT_HEAD;
    const lua_value *value;
} lua_upvalue;

typedef struct lua_prototype {
    OBJECT_HEAD;
    uint8_t parameters, is_variadic, stack_size;
    int upvalue_count __attribute__((aligned(8)));
    int constant_count, code_size, line_count, child_count, unread[4];
    const lua_value *constants;
    const void *code;
    const struct lua_prototype *const *children;
    const struct {
        const lua_string *name;
        uintptr_t place;
    } * upvalues;
    const void *debug_blocks[3];
    const lua_string *source;
    const void *gray_list;
} lua_prototype;

typedef struct lua_function {
    OBJECT_HEAD;
    uint8_t upvalue_count;
    const void *gray_list;
    const lua_prototype *prototype;
    const lua_upvalue *upvalues[];
} lua_function;

typedef struct lua_c_closure {
    OBJECT_HEAD;
    uint8_t upvalue_count;
    const void *gray_list, *function;
    lua_value upvalues[];
} lua_c_closure;

typedef struct lua_userdata {
    OBJECT_HEAD;
    uint16_t value_count;
    size_t size;
    const lua_table *metatable;
    const void *gray_list;
    lua_value values[];
} lua_userdata;

typedef struct lua_call {
    const lua_value *function, *top;
    const struct lua_call *previous, *next;
} lua_call;

typedef struct lua_thread {
    OBJECT_HEAD;
    uint8_t status, allows_hooks;
    uint16_t call_count;
    lua_value *top;
    const void *shared;
    const lua_call *call;
    const lua_value *stack_end, *stack;
} lua_thread;
