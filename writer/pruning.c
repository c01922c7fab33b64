#include "writer/pruning.h"

enum { SPARED_NEWEST = 3 };

typedef struct culling {
    stored_chunk *chunks;
    size_t count, peak, latest_search;
    size_t left, keep;
    uint64_t freed, wanted;
} culling;

static bool wants_more(const culling *cull) {
    return cull->freed < cull->wanted && cull->left > cull->keep;
}

static void doom(culling *cull, size_t index) {
    if (wants_more(cull) && !cull->chunks[index].is_doomed) {
        cull->chunks[index].is_doomed = true;
        cull->freed += cull->chunks[index].blocks;
        cull->left--;
    }
}

static bool is_spared(const culling *cull, size_t index) {
    return index == cull->peak || index == cull->latest_search;
}

/* Dooms the chunks that leave a gap of at most `limit`. Returns the smallest gap that one of the
 * others would leave, or UINT64_MAX if all others are spared. */
static uint64_t doom_gaps_up_to(culling *cull, uint64_t limit) {
    const stored_chunk *chunks = cull->chunks;
    uint64_t smallest = UINT64_MAX;
    size_t before = 0;
    for (size_t middle = 1, after = 2; middle + SPARED_NEWEST < cull->count; middle = after++) {
        while (chunks[after].is_doomed) {
            after++;
        }
        if (chunks[middle].is_doomed) {
            continue;
        }
        uint64_t gap = chunks[after].label.time_us - chunks[before].label.time_us;
        if (!is_spared(cull, middle) && gap <= limit) {
            doom(cull, middle);
            continue;
        }
        smallest = !is_spared(cull, middle) && gap < smallest ? gap : smallest;
        before = middle;
    }
    return smallest;
}

uint64_t doom_chunks(stored_chunk *chunks, size_t count, uint64_t blocks, size_t keep) {
    culling cull = {.chunks = chunks,
                    .count = count,
                    .latest_search = count,
                    .left = count,
                    .keep = keep,
                    .wanted = blocks};
    for (size_t i = 0; i < count; i++) {
        cull.peak = chunks[i].label.live_kib > chunks[cull.peak].label.live_kib ? i : cull.peak;
        cull.latest_search = chunks[i].label.has_search ? i : cull.latest_search;
    }
    /* Gaps within an eighth of the smallest count as equal, which keeps the passes few. */
    for (uint64_t limit = 0; wants_more(&cull);) {
        uint64_t smallest = doom_gaps_up_to(&cull, limit);
        if (smallest == UINT64_MAX) {
            break;
        }
        limit = smallest + smallest / 8;
    }
    for (size_t i = 0; i + 1 < count; i++) {
        if (!is_spared(&cull, i)) {
            doom(&cull, i);
        }
    }
    if (cull.latest_search + 1 < count) {
        doom(&cull, cull.latest_search);
    }
    if (count > 0) {
        doom(&cull, cull.peak + 1 < count ? cull.peak : count - 1);
        doom(&cull, count - 1);
    }
    return cull.freed;
}
