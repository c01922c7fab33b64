/* The events from which JFR's viewers draw flame graphs of memory: one for each stack and thread,
 * with the bytes and the names that `tenure top` has. */
#pragma once

#include "cli/export/formats.h"

/* Writes a chunk, whose `bytes` are given, with those events declared: `jfr view` fails unless all
 * chunks declare them. Viewers add up the events of all chunks, so only the last gets any. False,
 * with nothing written, if the chunk is not tenure's or lacks nothing. */
bool put_with_flame_events(export_job *job, const tenure_chunk_info *info, const uint8_t *bytes,
                           bool is_last);
