/* How large a process's chunks may be, so that its share of the disk holds enough for a verdict. */
#pragma once

#include "writer/recording_folder.h"

enum { DISK_BLOCK_SIZE = 4096 };

/* Evenly spread: as many as a verdict can use, and as few as it can do with. */
enum { CHUNKS_FOR_A_VERDICT = 24, MIN_CHUNKS_FOR_A_VERDICT = 12 };

/* Set the first field, and zero the rest. */
typedef struct disk_share {
    uint64_t max_disk;
    uint64_t volume_blocks; /* that the recording had when its volume was full; else 0 */
    uint64_t full_in_a_row; /* chunks that have found it so */
    uint64_t processes;     /* that have been running lately */
} disk_share;

/* Counts the running processes, before some of the chunks. */
void disk_share_update(disk_share *share, const recording_folder *folder, uint64_t written_chunks);

uint64_t disk_share_chunk_size(const disk_share *share, bool has_search);

/* What a process prunes itself to, if another one is too slow at making room. */
uint64_t disk_share_kept_blocks(const disk_share *share);

/* That a running process keeps while others can still give way: between the two numbers above. */
size_t disk_share_chunk_count(const disk_share *share);
