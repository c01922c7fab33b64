/* One chunk's bytes: its header, types, events and constants. Nothing in them is trusted. */
#pragma once

#include "base/offline/dictionary.h"
#include "decoder/metadata.h"

typedef struct constant {
    uint64_t type_id, key;
    size_t offset;
} constant;

typedef struct raw_chunk {
    const uint8_t *bytes;
    size_t size;
    bool is_tenure;
    int64_t start_unix_ns, start_ticks, ticks_per_s, duration_ns;
    metadata types;
    constant *slots; /* a hash table; an empty slot has the offset 0 */
    size_t slot_mask;
    dictionary strings; /* decoded, by where they start */
    owned_memory owned;
} raw_chunk;

typedef struct raw_event {
    const declared_type *type; /* NULL for metadata, checkpoints and undeclared types */
    uint64_t type_id;
    cursor fields;
} raw_event;

/* Reads the chunk at the start of `bytes`, and verifies its checksum if it is tenure's. Returns
 * NULL, or what is wrong. Free the chunk either way. */
const char *raw_chunk_read(raw_chunk *chunk, const uint8_t *bytes, size_t available,
                           metadata_cache *cache);
const char *raw_chunk_index_constants(raw_chunk *chunk);
void raw_chunk_free(raw_chunk *chunk);

cursor raw_chunk_events(const raw_chunk *chunk);
bool raw_chunk_next_event(const raw_chunk *chunk, cursor *events, raw_event *event);

/* False if the key has no entry, which means null. */
bool raw_chunk_find_constant(const raw_chunk *chunk, const declared_type *type, uint64_t key,
                             cursor *value);

/* The result lasts as long as the chunk. */
const char *raw_chunk_read_string(raw_chunk *chunk, cursor *in);

/* Of a primitive type other than String: an integer is sign-extended, and a float widened to a
 * double's bits. */
uint64_t read_number(cursor *in, type_id type);

void skip_value(cursor *in, const declared_type *type);
void skip_field(cursor *in, const declared_field *field);

/* Fills in the schema's record for `type`, which must be zeroed. */
void raw_chunk_read_record(raw_chunk *chunk, cursor *in, const declared_type *type, void *record);

/* The same for a constant. False if there is none. */
bool raw_chunk_read_constant(raw_chunk *chunk, type_id type, uint64_t key, void *record);
