#include "writer/pruning.h"

/* Where there is little room, a cluster at the end would leave too few for the rest. */
enum { MAX_SPARED_NEWEST = 3, CHUNKS_PER_SPARED = 8 };

typedef struct pruning {
    stored_chunk *chunks;
    size_t count, peak, latest_search;
    size_t fullest_search; /* the latest may have come after the destructors */
    size_t left, keep;
    uint64_t freed, wanted;
} pruning;

static bool wants_more(const pruning *plan) {
    return plan->freed < plan->wanted && plan->left > plan->keep;
}

static void prune(pruning *plan, size_t index) {
    if (wants_more(plan) && !plan->chunks[index].is_pruned) {
        plan->chunks[index].is_pruned = true;
        plan->freed += plan->chunks[index].blocks;
        plan->left--;
    }
}

static bool is_spared(const pruning *plan, size_t index) {
    return index == plan->peak || index == plan->latest_search || index == plan->fullest_search;
}

/* Marks the chunks that leave a gap of at most `limit`. Returns the smallest gap that one of the
 * others would leave, or UINT64_MAX if all others are spared. */
static uint64_t prune_gaps_up_to(pruning *plan, uint64_t limit) {
    const stored_chunk *chunks = plan->chunks;
    uint64_t smallest = UINT64_MAX;
    size_t before = 0;
    size_t newest = plan->left / CHUNKS_PER_SPARED;
    newest = newest < 1 ? 1 : newest > MAX_SPARED_NEWEST ? MAX_SPARED_NEWEST : newest;
    for (size_t middle = 1, after = 2; middle + newest < plan->count; middle = after++) {
        while (chunks[after].is_pruned) {
            after++;
        }
        if (chunks[middle].is_pruned) {
            continue;
        }
        uint64_t gap = chunks[after].label.time_us - chunks[before].label.time_us;
        if (!is_spared(plan, middle) && gap <= limit) {
            prune(plan, middle);
            continue;
        }
        smallest = !is_spared(plan, middle) && gap < smallest ? gap : smallest;
        before = middle;
    }
    return smallest;
}

uint64_t choose_chunks_to_prune(stored_chunk *chunks, size_t count, uint64_t blocks, size_t keep) {
    pruning plan = {.chunks = chunks,
                    .count = count,
                    .latest_search = count,
                    .fullest_search = count,
                    .left = count,
                    .keep = keep,
                    .wanted = blocks};
    for (size_t i = 0; i < count; i++) {
        plan.peak = chunks[i].label.live_kib > chunks[plan.peak].label.live_kib ? i : plan.peak;
        plan.latest_search = chunks[i].label.has_search ? i : plan.latest_search;
        if (chunks[i].label.has_search &&
            (plan.fullest_search == count ||
             chunks[i].label.live_kib >= chunks[plan.fullest_search].label.live_kib)) {
            plan.fullest_search = i;
        }
    }
    /* Gaps within an eighth of the smallest count as equal, which keeps the passes few. */
    for (uint64_t limit = 0; wants_more(&plan);) {
        uint64_t smallest = prune_gaps_up_to(&plan, limit);
        if (smallest == UINT64_MAX) {
            break;
        }
        limit = smallest + smallest / 8;
    }
    for (size_t i = 0; i + 1 < count; i++) {
        if (!is_spared(&plan, i)) {
            prune(&plan, i);
        }
    }
    if (plan.fullest_search < plan.latest_search && plan.fullest_search != plan.peak) {
        prune(&plan, plan.fullest_search);
    }
    if (plan.latest_search + 1 < count) {
        prune(&plan, plan.latest_search);
    }
    if (count > 0) {
        prune(&plan, plan.peak + 1 < count ? plan.peak : count - 1);
        prune(&plan, count - 1);
    }
    return plan.freed;
}
