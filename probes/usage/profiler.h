/* The usage profiler's place in a recording. */
#pragma once

#include "probes/usage/log.h"
#include "probes/usage/meter.h"
#include "writer/chunk_writer.h"

/* The embedder's snapshots that await the next chunk. */
bool profilers_have_unwritten(void);
uint64_t profilers_write_unwritten(chunk_writer *writer); /* returns all that have been dropped */
void profilers_forget_unwritten(void);

/* Takes and writes the checkpoint's own snapshot. */
void write_own_usage(usage_meter *meter, const process_memory *memory, chunk_writer *writer,
                     uint64_t time);
void write_logged_usage(const usage_log *log, int64_t recording_start_ns, chunk_writer *writer);
