/* What is read from every chunk of a recording, when it is opened. */
#pragma once

#include <tenure_reader.h>

#include "decoder/raw_chunk.h"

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
    double allocated_bytes; /* since the start, in all heaps but mapped ones */
    uint64_t earlier_chunks, run_id;
    uint64_t group_ticks;               /* the time of a JVM's latest samples */
    bool has_mallocs, has_live_objects; /* async-profiler's events, which are not read */
    process_key owner;
    tenure_process process;
} found_chunk;

/* For one of tenure's chunks. Returns NULL, or what is wrong. */
const char *summarize_chunk(owned_memory *owner, raw_chunk *chunk, found_chunk *found);

static inline double chunk_allocated_bytes(const tenure_chunk_info *info) {
    return ((const found_chunk *)info)->allocated_bytes;
}
