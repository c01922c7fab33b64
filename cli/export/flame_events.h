/* The events from which JFR's viewers draw flame graphs of memory: one for each stack and thread,
 * with the bytes and the names that `tenure top` has. */
#pragma once

#include "cli/export/formats.h"

/* Writes the last selected chunk of a process, whose `bytes` are given, with those events added.
 * False, with nothing written, if it is not tenure's or has them already. */
bool put_with_flame_events(export_job *job, const tenure_chunk_info *info, const uint8_t *bytes);
