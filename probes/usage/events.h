#pragma once

#include "platform/process.h"
#include "probes/usage/log.h"
#include "probes/usage/meter.h"
#include "writer/chunk_writer.h"

/* Takes the checkpoint's own snapshot. */
void write_own_usage(usage_meter *meter, const process_memory *memory, chunk_writer *writer,
                     uint64_t time);

void write_logged_usage(const usage_log *log, int64_t recording_start_ns, chunk_writer *writer);
