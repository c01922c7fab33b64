/* Which processes give way when a recording is too large, and how far. */
#pragma once

#include "writer/disk_share.h"
#include "writer/inventory.h"

/* Deletes chunks and processes until somewhat under `limit` blocks are left, and logs the
 * processes. What a waiting gate needs is passed on to it or spared, unless the volume is full.
 * Hold the ledger's lock. */
void evict(inventory *found, uint64_t limit, const disk_share *share, bool is_volume_full);

/* Prunes this process alone to its share, which takes no lock. */
void prune_own_chunks(const recording_folder *folder, const disk_share *share, arena *memory);
