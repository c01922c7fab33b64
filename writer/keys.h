/* The keys of a chunk's constants. A key keeps its meaning through a recording, since `jfr` reuses
 * what it has seen in the chunk before. Functions, modules, heaps and types share the pool of
 * symbols, and the last three the pool of classes, where each has the key of its name. */
#pragma once

#include "writer/chunk_writer.h"

enum { KEY_KINDS = 8 }; /* a key's remainder tells its kind */

static inline uint64_t function_key(uint64_t function_id) {
    return KEY_KINDS * function_id + 1;
}

static inline uint64_t module_key(uint32_t module_id) {
    return KEY_KINDS * (uint64_t)module_id + 2;
}

static inline uint64_t heap_key(uint16_t heap_id) {
    return KEY_KINDS * (uint64_t)heap_id + 3;
}

static inline uint64_t type_key(uint32_t name_id) {
    return name_id ? KEY_KINDS * (uint64_t)name_id + 4 : 0;
}

static inline uint64_t holder_type_key(uint64_t holder_key) {
    return KEY_KINDS * holder_key + 5;
}

enum {
    LOADER_NAME_KEY = KEY_KINDS,
    DESCRIPTOR_KEY = 2 * KEY_KINDS,
    LOADER_KEY = 1,
    LANGUAGE_FRAME_KEY = 0,
    NATIVE_FRAME_KEY = 3, /* the JVM's numbers, by which async-profiler goes */
    UNKNOWN_FUNCTION_ID = 0,
    UNKNOWN_MODULE_ID = 0,
};

/* A module, a heap or a type, as JFR knows it. */
static inline void write_class(chunk_writer *writer, uint64_t key, const char *name) {
    chunk_write_constant(writer, TYPE_SYMBOL, key, &(text_record){name});
    chunk_write_constant(writer, TYPE_CLASS, key,
                         &(class_record){.loader = LOADER_KEY, .name = key});
}
