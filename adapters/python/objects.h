/* Reading Python's objects in place. Nothing here allocates, takes a lock or needs the GIL. */
#pragma once

#include "adapters/python/interpreter.h"

#define FIELD(type, start, offset) (*(type const *)(const void *)((const char *)(start) + (offset)))

/* For a pointer that is checked and then used, in memory that another thread may be writing. */
#define READ_ONCE(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)

/* An object starts this far into its block at most. */
enum { LONGEST_PRE_HEADER = 32 };

static inline size_t pre_header_size(const py_type *type) {
    const size_t part = LONGEST_PRE_HEADER / 2;
    return (type->flags & TYPE_IS_COLLECTED ? part : 0) +
           (type->flags & (TYPE_HAS_MANAGED_DICT | TYPE_HAS_MANAGED_WEAKREFS) ? part : 0);
}

/* The upper half of the count has flags in 3.14. */
static inline bool is_alive(const py_object *object) {
    return (uint32_t)object->references != 0;
}

/* Frames of 3.14 tag their pointers. */
static inline const py_object *untagged(const void *start, size_t offset) {
    return (const py_object *)(FIELD(uintptr_t, start, offset) & ~(uintptr_t)1);
}

bool keeps_free_list(const py_type *type);

typedef bool readability_test(uintptr_t address);

/* Whether the words at any address read as an object's header, be the object alive or not. */
bool has_object_header(const void *address, readability_test *is_readable);

/* The type is as it was checked, whatever has happened to the block since. */
typedef struct typed_object {
    const py_object *object;
    const py_type *type;
} typed_object;

/* All NULL if the block is a buffer, or its header is not written yet. */
typed_object object_in_block(const void *block, size_t size, readability_test *is_readable);

/* As UTF-8, cut to the capacity. Empty for what is no string. Returns `text`. */
char *text_of(const py_object *string, char *text, size_t capacity);

/* NULL past the end. */
const py_object *tuple_item(const py_object *tuple, size_t index);
