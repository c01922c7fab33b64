#include "writer/disk_share.h"

#include "base/chance.h"
#include "writer/inventory.h"

/* Rather than be smaller than ROOMY_CHUNK_SIZE, the chunks of a share become fewer. */
enum { MAX_CHUNKS_PER_SHARE = 32, MIN_CHUNKS_PER_SHARE = 16, ROOMY_CHUNK_SIZE = 32 << 10 };

/* Only the latest search is kept, and the report's figures mostly come from its chunk. */
enum { SEARCH_SIZE_FACTOR = 3 };

enum { CHUNKS_PER_COUNT = 8 };

static const double kept_part_of_share = 0.75;

/* A chunk's size is foreseen only roughly, and one byte too many takes a block. */
static const double filled_part_of_chunk = 0.95;

void disk_share_update(disk_share *share, const recording_folder *folder, uint64_t written_chunks) {
    if (written_chunks < CHUNKS_PER_COUNT / 2 || written_chunks % CHUNKS_PER_COUNT == 0) {
        /* It falls slowly, since workers that have just ended still have their chunks. */
        uint64_t running = count_running_processes(folder);
        uint64_t lately = share->processes * 3 / 4;
        share->processes = running > lately ? running : lately;
    }
}

static double share_size(const disk_share *share) {
    double room = (double)share->max_disk;
    if (share->volume_blocks) {
        room = min(room, (double)share->volume_blocks * DISK_BLOCK_SIZE);
    }
    return room / max(1, (double)share->processes);
}

static double usual_chunk_size(const disk_share *share) {
    double size = max(share_size(share) / MAX_CHUNKS_PER_SHARE,
                      min(share_size(share) / MIN_CHUNKS_PER_SHARE, ROOMY_CHUNK_SIZE));
    uint64_t blocks = (uint64_t)max(1, size / DISK_BLOCK_SIZE);
    return (double)blocks * DISK_BLOCK_SIZE;
}

uint64_t disk_share_chunk_size(const disk_share *share, bool has_search) {
    return rounded(filled_part_of_chunk * usual_chunk_size(share) *
                   (has_search ? SEARCH_SIZE_FACTOR : 1));
}

uint64_t disk_share_kept_blocks(const disk_share *share) {
    return rounded(kept_part_of_share * share_size(share) / DISK_BLOCK_SIZE);
}

size_t disk_share_chunk_count(const disk_share *share) {
    double count = kept_part_of_share * share_size(share) / usual_chunk_size(share);
    return (size_t)min(CHUNKS_FOR_A_VERDICT, max(MIN_CHUNKS_FOR_A_VERDICT, count));
}
