/* The insides of the public reader. */
#pragma once

#include "decoder/catalog.h"

/* What tells one recorded process from another, whichever files its chunks are in. */
typedef struct process_key {
    int64_t start_unix_ns;
    uint64_t pid, start_ticks;
    char boot_id[40];
} process_key;

typedef struct found_chunk {
    tenure_chunk_info info;
    const tenure_usage_snapshot *snapshots;
    size_t snapshot_count;
    uint64_t group_ticks; /* the time of a JVM's latest samples */
    process_key owner;
    tenure_process process;
} found_chunk;

typedef struct stored_process {
    tenure_process public;
    const found_chunk *chunks;
    catalog names;
} stored_process;

struct tenure_reader {
    LIST(found_chunk) chunks; /* by process and time */
    LIST(stored_process) processes;
    LIST(const char *) problems;
    metadata_cache known_types;
    dictionary interned;
    owned_memory owned;
};

/* What an open chunk hands out. */
typedef struct chunk_records {
    LIST(tenure_sample) samples;
    LIST(tenure_trace_total) totals;
    LIST(tenure_heap_total) heaps;
    LIST(tenure_thinning) thinnings;
    LIST(tenure_wait_total) wait_totals;
    LIST(tenure_long_wait) long_waits;
    LIST(tenure_thread_total) thread_totals;
} chunk_records;

typedef struct mapped_file {
    const uint8_t *bytes;
    size_t size;
} mapped_file;

/* False, with a new problem, for anything but a regular file with bytes in it. */
bool map_file(tenure_reader *reader, const char *path, mapped_file *file);
void unmap_file(const mapped_file *file);

/* `fault` goes on from the file's name: "is empty". */
void note_problem(tenure_reader *reader, const char *path, size_t offset, const char *fault);

/* Reads what one of tenure's chunks says of itself and its process. Returns NULL, or what is wrong.
 */
const char *summarize_chunk(owned_memory *owner, raw_chunk *chunk, found_chunk *found);

/* Adds the chunks in the file, or under the folder. */
void find_chunks(tenure_reader *reader, const char *path);
