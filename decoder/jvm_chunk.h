/* A JVM's events as the samples and totals of tenure's own chunks. */
#pragma once

#include "decoder/jvm_paths.h"
#include "decoder/reader.h"

/* All zero is empty. */
typedef struct jvm_chunk {
    jvm_paths paths;
    dictionary traces;
} jvm_chunk;

/* Adds what can be told without the chunk's constants: its samples' number, and the pid. */
void summarize_jvm_chunk(raw_chunk *raw, found_chunk *found);

/* The records last until `chunk` is freed. */
void jvm_chunk_read(jvm_chunk *chunk, raw_chunk *raw, const found_chunk *found, catalog *names,
                    chunk_records *records);
void jvm_chunk_free(jvm_chunk *chunk);
