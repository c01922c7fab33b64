/* A JVM's events as the samples and totals of tenure's own chunks. */
#pragma once

#include "decoder/chains.h"
#include "decoder/chunk_summary.h"
#include "decoder/records.h"

/* Adds what can be told without the chunk's constants: its samples' number, and the pid. */
void summarize_jvm_chunk(raw_chunk *raw, found_chunk *found);

/* The records refer to `names` and `paths`. */
void read_jvm_events(raw_chunk *raw, const found_chunk *found, catalog *names, chunk_paths *paths,
                     chunk_records *records);
