/* Which of one process's chunks to give up. A verdict needs about twenty, evenly spread, so those
 * that leave the smallest gap in time go first. */
#pragma once

#include <stddef.h>

#include "format/layout.h"

typedef struct stored_chunk {
    chunk_label label;
    uint64_t blocks;
    bool is_pruned;
} stored_chunk;

/* `chunks` are in order of time. Marks some until `blocks` would be freed or only `keep` are left,
 * and returns how many blocks that frees. The first, the peak, the latest search and up to three of
 * the newest go last, and the newest only if `keep` is 0. */
uint64_t choose_chunks_to_prune(stored_chunk *chunks, size_t count, uint64_t blocks, size_t keep);
