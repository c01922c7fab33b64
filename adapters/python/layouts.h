/* Where CPython keeps what the adapter reads, so that building tenure needs no Python.
 * tests/python/check_layout.c compares all of this with a real version's headers. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What all supported versions share */

typedef struct py_object {
    uint64_t references;
    struct py_type *type;
} py_object;

typedef struct py_member {
    const char *name;
    int kind;
    ptrdiff_t offset;
    uintptr_t unread[2];
} py_member;

enum { MEMBER_OBJECT = 6, MEMBER_SLOT = 16 };

typedef struct py_type {
    py_object head;
    size_t count;
    const char *name;
    size_t basic_size, item_size;
    void (*dealloc)(py_object *object);
    uintptr_t unread[14];
    uint64_t flags;
    const char *doc;
    int (*traverse)(const py_object *object, int (*visit)(const py_object *, void *),
                    void *context);
    uintptr_t unread_too[6];
    const py_member *members;
    const void *properties;
    const struct py_type *base;
    const py_object *dict;
    const void *get, *set;
    ptrdiff_t dict_offset;
    uintptr_t rest[14];
} py_type;

/* A version that lacks one of these leaves its bit clear. */
#define TYPE_HAS_INLINE_VALUES (1UL << 2)
#define TYPE_HAS_MANAGED_WEAKREFS (1UL << 3)
#define TYPE_HAS_MANAGED_DICT (1UL << 4)
#define TYPE_IS_ON_HEAP (1UL << 9)
#define TYPE_IS_READY (1UL << 12)
#define TYPE_IS_COLLECTED (1UL << 14)
#define TYPE_IS_INT (1UL << 24)
#define TYPE_IS_LIST (1UL << 25)
#define TYPE_IS_TUPLE (1UL << 26)
#define TYPE_IS_BYTES (1UL << 27)
#define TYPE_IS_STR (1UL << 28)
#define TYPE_IS_DICT (1UL << 29)
#define TYPE_IS_TYPE (1UL << 31)

typedef struct py_str {
    py_object head;
    size_t length;
    uint64_t hash;
    unsigned interned : 2, width : 3, is_compact : 1, is_ascii : 1;
} py_str;

typedef struct py_bytes {
    py_object head;
    size_t length;
    uint64_t hash;
    uint8_t data[];
} py_bytes;

/* From 3.11. In 3.10 the second word is the number of slots. */
typedef struct py_dict_keys {
    uint64_t references;
    uint8_t log_slots, log_index_size, kind;
    uint32_t version;
    size_t usable, count;
    char index[];
} py_dict_keys;

enum { KEYS_ARE_STRINGS = 1 };

typedef struct py_dict {
    py_object head;
    size_t count;
    uint64_t tag;
    const py_dict_keys *keys;
    const void *split_values;
} py_dict;

/* From 3.13. */
typedef struct py_inline_values {
    uint8_t capacity, count, is_embedded, is_valid;
    const py_object *items[];
} py_inline_values;

typedef struct py_allocator {
    void *context;
    void *(*malloc)(void *context, size_t size);
    void *(*calloc)(void *context, size_t count, size_t size);
    void *(*realloc)(void *context, void *block, size_t size);
    void (*free)(void *context, void *block);
} py_allocator;

typedef enum py_domain { DOMAIN_RAW, DOMAIN_BUFFERS, DOMAIN_OBJECTS } py_domain;

/* pymalloc passes a larger block on to malloc. */
enum { LARGEST_POOLED_BLOCK = 512 };

/* A frame with a higher owner runs no code: it marks a call from C, on that call's own stack. */
enum { OWNED_BY_GENERATOR = 1, LAST_ORDINARY_OWNER = 2 };

/* What differs: offsets and sizes in bytes, and 0 for a field that the version lacks */

typedef struct python_layout {
    int minor_version;

    /* A "call" is the record that each call of the evaluator from C keeps on its stack. */
    uint16_t thread_frame, thread_call, call_frame, call_previous;
    uint16_t frame_previous, frame_code, frame_position, frame_is_entry, frame_owner, frame_locals;
    uint16_t code_size, code_file, code_name, code_first_line, code_lines, code_first_traceable;
    uint16_t code_local_names, code_cell_names;
    uint16_t ascii_size, compact_str_size, tuple_items, module_dict, type_shared_keys;
    uint16_t smallest_keys_size, dict_watchers;

    /* The types that keep their free lists. A space stands on both sides of each name. */
    const char *recycled_types;
} python_layout;

/* NULL for a version that is not supported. */
const python_layout *layout_of_python(int major_version, int minor_version);

#define SUPPORTED_PYTHONS "3.10 to 3.14"
