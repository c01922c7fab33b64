#include "analysis/grouping.h"

#include <math.h>
#include <stdint.h>

#include "base/offline/memory.h"

/* Until the sites are settled, a branch's `site` is one of these or the number of its group. */
#define HANDED_UP SIZE_MAX
#define SET_ASIDE (SIZE_MAX - 1)

typedef struct grouping {
    const judge *court;
    LIST(verdict) groups;
    bool has_diffuse_group;
} grouping;

/* The tree of callers is implicit in the order of the branches. */

static size_t shared_depth(const branch *a, const branch *b) {
    size_t depth = 0;
    while (depth < a->depth && depth < b->depth && a->callers[depth] == b->callers[depth]) {
        depth++;
    }
    return depth;
}

static int compare_branches(const void *first, const void *second) {
    const branch *a = first;
    const branch *b = second;
    size_t depth = shared_depth(a, b);
    return depth < a->depth && depth < b->depth
               ? ORDER((uintptr_t)a->callers[depth], (uintptr_t)b->callers[depth])
               : ORDER(a->depth, b->depth);
}

void sort_branches(branch *branches, size_t count) {
    qsort(branches, count, sizeof *branches, compare_branches);
}

/* The end of the child that starts at `first`, in the fork that `count` branches make. */
static size_t child_end(const branch *branches, size_t count, size_t first) {
    size_t fork_depth = shared_depth(&branches[0], &branches[count - 1]);
    size_t end = first + 1;
    while (end < count && shared_depth(&branches[first], &branches[end]) > fork_depth) {
        end++;
    }
    return end;
}

static size_t count_under(const branch *branches, size_t count, const timeline *line,
                          trend *parent) {
    trend pool = count == 1 ? *branches->trend : (trend){0};
    size_t candidates = 0;
    for (size_t first = 0, end = 0; count > 1 && first < count; first = end) {
        end = child_end(branches, count, first);
        candidates += count_under(branches + first, end - first, line, &pool);
    }
    trend_add(parent, &pool, line);
    return candidates + trend_is_candidate(&pool, line);
}

size_t count_candidates(const branch *branches, size_t count, const timeline *line) {
    return count_under(branches, count, line, &(trend){0});
}

static void relabel(branch *branches, size_t count, size_t from, size_t to) {
    for (size_t i = 0; i < count; i++) {
        branches[i].site = branches[i].site == from ? to : branches[i].site;
    }
}

static trend pool_of(const branch *branches, size_t count, size_t label, const timeline *line) {
    trend pool = {0};
    for (size_t i = 0; i < count; i++) {
        if (branches[i].site == label) {
            trend_add(&pool, branches[i].trend, line);
        }
    }
    return pool;
}

/* Makes a group of the branches that were handed up, if their pool grows. */
static bool try_group(grouping *state, branch *branches, size_t count, const trend *pool) {
    verdict found = judge_trend(state->court, pool);
    if (found.kind != VERDICT_GROWING) {
        return false;
    }
    double most_fresh = 0;
    for (size_t i = 0; i < count; i++) {
        if (branches[i].site == HANDED_UP) {
            most_fresh = fmax(most_fresh, branches[i].trend->at_age[0].fresh);
        }
    }
    state->has_diffuse_group |= most_fresh < pool->at_age[0].fresh / 2;
    relabel(branches, count, HANDED_UP, state->groups.count);
    APPEND(state->groups) = found;
    return true;
}

static void group_under(grouping *state, branch *branches, size_t count, trend *parent) {
    const timeline *line = state->court->line;
    trend pool = count == 1 ? *branches->trend : (trend){0};
    for (size_t first = 0, end = 0; count > 1 && first < count; first = end) {
        end = child_end(branches, count, first);
        group_under(state, branches + first, end - first, &pool);
    }
    if (try_group(state, branches, count, &pool)) {
        return;
    }
    if (trend_peak(&pool, line) >= fmax(40 * line->interval, 64 * 1024)) {
        relabel(branches, count, HANDED_UP, SET_ASIDE); /* it would drown a leak further up */
    } else {
        trend_add(parent, &pool, line);
    }
}

/* Many groups, or diffuse ones, are pieces of one leak. So is a rest that rises as they do. */
static void merge_groups(grouping *state, branch *branches, size_t count, const trend *rest) {
    const timeline *line = state->court->line;
    const double *held = rest->at_age[0].held;
    bool takes_rest =
        held[line->end] > 0 && held[line->end] - held[line->at_40] >= held[line->end] / 4;
    for (size_t i = 0; i < count; i++) {
        branches[i].site = branches[i].site != HANDED_UP || takes_rest ? 0 : HANDED_UP;
    }
    trend merged = pool_of(branches, count, 0, line);
    verdict whole = judge_trend(state->court, &merged);
    if (whole.kind != VERDICT_GROWING) {
        whole = (verdict){.kind = VERDICT_GROWING};
        for (size_t i = 0; i < state->groups.count; i++) {
            whole.rate += state->groups.items[i].rate;
            whole.rate_margin = hypot(whole.rate_margin, state->groups.items[i].rate_margin);
        }
    }
    state->groups.items[0] = whole;
    state->groups.count = 1;
}

size_t group_branches(branch *branches, size_t count, const judge *court,
                      verdict verdicts[MAX_SITES_PER_FUNCTION]) {
    grouping state = {.court = court};
    for (size_t i = 0; i < count; i++) {
        branches[i].site = HANDED_UP;
    }
    group_under(&state, branches, count, &(trend){0});
    relabel(branches, count, SET_ASIDE, HANDED_UP);
    trend rest = pool_of(branches, count, HANDED_UP, court->line);
    if (try_group(&state, branches, count, &rest)) {
        rest = (trend){0};
    }
    if (state.groups.count > MAX_SEPARATE_GROUPS || state.has_diffuse_group) {
        merge_groups(&state, branches, count, &rest);
    }

    size_t sites = state.groups.count;
    for (size_t i = 0; i < sites; i++) {
        verdicts[i] = state.groups.items[i];
    }
    free(state.groups.items);
    bool has_rest = false;
    for (size_t i = 0; i < count; i++) {
        has_rest |= branches[i].site == HANDED_UP;
    }
    if (has_rest) {
        verdicts[sites] = judge_trend(court, &rest);
        relabel(branches, count, HANDED_UP, sites++);
    }
    return sites;
}
