/* The insides of the public reader. */
#pragma once

#include "decoder/catalog.h"
#include "decoder/chunk_summary.h"
#include "decoder/mapped_file.h"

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
    metadata_cache known_types;
    unpacked_file unpacked;
    dictionary interned;
    owned_memory owned;
};
