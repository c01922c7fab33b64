/* Streams one chunk to a file through a fixed buffer, so that writing needs no memory that could be
 * lacking. Events and constants may come in any order. The first error sticks until the finish. */
#pragma once

#include "base/hash.h"
#include "writer/encode.h"

enum { CHUNK_BUFFER_SIZE = 64 * 1024 };

/* All zero before its first use. */
typedef struct chunk_writer {
    XXH3_state_t hash;
    int file;
    int error;
    uint64_t flushed; /* the offset in the file of the buffer's start */
    size_t used;
    uint64_t last_checkpoint; /* offset in the file; 0 before the first */
    type_id pool_type;        /* of the checkpoint event that is open in the buffer, or 0 */
    size_t pool_event_at, pool_count_at;
    uint32_t pool_count;
    size_t metadata_size;
    uint8_t metadata[MAX_RECORD_SIZE];
    uint8_t buffer[CHUNK_BUFFER_SIZE];
} chunk_writer;

/* The time that a chunk covers, in nanoseconds. */
typedef struct chunk_span {
    int64_t recording_start; /* since 1970 */
    int64_t from, to;        /* since the recording's start */
    bool is_last;
} chunk_span;

void chunk_writer_begin(chunk_writer *writer, int file);

void chunk_write_event(chunk_writer *writer, type_id type, const void *record);

/* Constants of one type take less room when they are written one after another. */
void chunk_write_constant(chunk_writer *writer, type_id type, uint64_t key, const void *record);
void chunk_write_encoded_constant(chunk_writer *writer, type_id type, uint64_t key,
                                  const uint8_t *bytes, size_t size);

/* Returns the chunk's size, or a negated errno. */
int64_t chunk_writer_finish(chunk_writer *writer, const chunk_span *span);
