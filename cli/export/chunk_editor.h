/* Adds types, constants and events to the end of a finished chunk. All that the chunk had stays
 * where it is, and the header then points to a second metadata event, as in a JVM's chunks. */
#pragma once

#include <stdio.h>

#include "cli/export/numbering.h"
#include "decoder/raw_chunk.h"

typedef LIST(uint8_t) byte_list;

typedef struct chunk_editor {
    raw_chunk chunk;
    metadata_cache cache;
    cursor old_strings, old_tree; /* of the metadata */
    uint64_t old_metadata_id, old_string_count;
    numbering strings;
    byte_list classes, events;
    uint64_t class_count, last_type_id, last_key;
    struct {
        numbering values;
        LIST(uint64_t) keys; /* by value */
        byte_list bytes;
    } pools[TYPE_ID_LIMIT];
} chunk_editor;

/* False unless the bytes are a sound chunk of tenure's. Free the editor either way. */
bool chunk_editor_open(chunk_editor *editor, const uint8_t *bytes, size_t size);
void chunk_editor_free(chunk_editor *editor);

bool chunk_has_event(const chunk_editor *editor, uint64_t type);

/* Its fields must be longs and keys. Returns its id, or that of a type of this name that the chunk
 * has. */
uint64_t declare_event_type(chunk_editor *editor, const char *name, const field_schema *fields);
void add_event(chunk_editor *editor, uint64_t type, const uint64_t *values, size_t count);

/* Both return the constant's key. Equal constants share one. */
uint64_t add_constant(chunk_editor *editor, type_id type, const void *record);
uint64_t add_stack_trace(chunk_editor *editor, bool is_cut, const frame_record *frames,
                         size_t depth);

void put_edited_chunk(const chunk_editor *editor, FILE *out);
