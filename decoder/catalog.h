/* The modules, functions, threads, traces and roots of one process. A key keeps its meaning through
 * a recording, so each is decoded once, from the first chunk that is read with it. */
#pragma once

#include <tenure_reader.h>

#include "base/offline/dictionary.h"
#include "decoder/generated_frames.h"
#include "decoder/raw_chunk.h"

typedef struct stored_trace {
    tenure_trace public;
    const tenure_frame *frames;
    uint64_t lock;
    bool is_by_hidden_interpreter; /* which allocated for itself, in frames that are left out */
} stored_trace;

/* The address of the lock that a trace waits for; 0 if there are many, or it was not recorded. */
static inline uint64_t trace_lock(const tenure_trace *trace) {
    return ((const stored_trace *)trace)->lock;
}

static inline bool is_by_hidden_interpreter(const tenure_trace *trace) {
    return ((const stored_trace *)trace)->is_by_hidden_interpreter;
}

/* Set the first field, and zero the rest. */
typedef struct catalog {
    dictionary *shared; /* by all processes, which mostly have the same names */
    dictionary entries;
    size_t trace_count;
    bool hides_interpreter;
    generated_frames generated;
    owned_memory owned;
} catalog;

void catalog_free(catalog *names);

/* A chunk's modules must be noted before its traces, and its traces before its samples. */
void catalog_note_module(catalog *names, raw_chunk *chunk, const module_record *record);
const tenure_trace *catalog_note_trace(catalog *names, raw_chunk *chunk,
                                       const stack_total_record *record, size_t heap_index);

const tenure_trace *catalog_note_waiting_trace(catalog *names, raw_chunk *chunk,
                                               const wait_total_record *record);
void catalog_note_global(catalog *names, raw_chunk *chunk, const global_record *record);
const char *catalog_keep_text(catalog *names, const char *text); /* which may be NULL */
const tenure_heap_search *catalog_keep_search(catalog *names, const search_record *record);

const char *catalog_class_name(catalog *names, raw_chunk *chunk, uint64_t key);

/* For a JVM's, which has no lasting key. Its frames must be interned, and its padding zero. */
const tenure_trace *catalog_intern_trace(catalog *names, const stored_trace *unnumbered);

/* These return NULL for a key that is not known. */
const tenure_module *catalog_module(const catalog *names, uint64_t key);
const tenure_trace *catalog_trace(const catalog *names, uint64_t key);
tenure_root *catalog_root(catalog *names, raw_chunk *chunk, uint64_t key);
tenure_thread *catalog_thread(catalog *names, raw_chunk *chunk, uint64_t key);
