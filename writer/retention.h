/* Keeps a recording under its disk cap, across all its processes. They share a ledger, to which
 * each appends as it writes. Only the one that finds it over the cap lists the folders. */
#pragma once

#include "base/arena.h"
#include "writer/disk_share.h"

/* Call after each chunk. */
void retention_note_chunk(disk_share *share, const recording_folder *folder, uint64_t chunk_size,
                          bool is_first, arena *memory);

/* Takes what the recording has now for all that the volume can hold, and makes room within that.
 * Returns whether the chunk is worth another try. */
bool retention_note_full_volume(disk_share *share, const recording_folder *folder, arena *memory);
