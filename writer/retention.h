/* Keeps a recording under its disk cap, across all its processes. They share a ledger, to which
 * each appends as it writes. Only the one that finds it over the cap lists the folders. */
#pragma once

#include "base/arena.h"
#include "writer/recording_folder.h"

/* Call after each chunk. */
void retention_note_chunk(const recording_folder *folder, uint64_t chunk_size, uint64_t max_disk,
                          arena *memory);
