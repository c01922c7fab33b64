/* The insides of the public reader. */
#pragma once

#include "decoder/catalog.h"
#include "decoder/chunk_summary.h"
#include "decoder/mapped_file.h"
#include "format/deletion_log.h"
#include "format/run_id.h"

typedef struct stored_process {
    tenure_process public;
    const found_chunk *chunks;
    catalog names;
} stored_process;

struct tenure_reader {
    LIST(found_chunk) chunks; /* by process and time */
    LIST(stored_process) processes;
    LIST(const char *) problems;
    LIST(tenure_escape) escapes;
    uint64_t run_id; /* unless 0, other runs are left out */
    deletions deleted;
    metadata_cache known_types;
    unpacked_file unpacked;
    dictionary interned;
    owned_memory owned;
};

/* As tenure_reader_open, but for one `tenure run` alone, unless `run_id` is 0. */
tenure_reader *reader_open_run(const char *path, uint64_t run_id);

/* Traces with Python's frames then lack the interpreter's own. Call before any chunk is opened. */
void reader_hide_interpreter(tenure_reader *reader);

static inline bool reader_wants_run(const tenure_reader *reader, uint64_t run_id) {
    return !reader->run_id || run_includes(reader->run_id, run_id);
}

/* The processes that the disk cap has deleted. */
deletions reader_deletions(const tenure_reader *reader);
