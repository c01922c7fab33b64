#include "analysis/grouping.h"
#include "analysis/shape.h"

#include <math.h>
#include <stdint.h>

#include "base/offline/memory.h"

/* Until the sites are settled, a branch's `site` is one of these or the number of its group. */
#define HANDED_UP SIZE_MAX
#define SET_ASIDE (SIZE_MAX - 1)

/* A pool of so many samples, and bytes, would drown a leak that it was added to. */
#define DROWNING_SAMPLES 40
#define DROWNING_BYTES (64 * 1024.0)

/* Shares: of a group's new bytes, of the rest's live bytes, of a part's rise, and of a branch's
 * live bytes. */
#define DOMINANT_SHARE 0.5
#define RISING_REST_SHARE 0.25
#define UNCANCELLED_SHARE 0.5
#define MIN_RISE_OF_WHOLE 0.1

typedef struct grouping {
    const judge *rules;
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
    for (size_t i = 0; count == 1 && i < branches->part_count; i++) {
        candidates += trend_is_candidate(branches->parts[i], line);
    }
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

static double fresh_bytes(const trend *subject) {
    return subject->at_age[0].came[FROM_MIDDLE].now.bytes;
}

static void add_growth(verdict *total, verdict more) {
    total->kind = VERDICT_GROWING;
    total->paused_s = total->rate > 0 ? fmin(total->paused_s, more.paused_s) : more.paused_s;
    total->rate += more.rate;
    total->rate_margin = hypot(total->rate_margin, more.rate_margin);
}

static double highest_rise(const trend *subject, const timeline *line) {
    double highest = 0;
    for (const curve *each = subject->at_age; each < subject->at_age + AGES; each++) {
        highest =
            fmax(highest, each->held[line->end] - each->held[line->windows[FROM_MIDDLE].from]);
    }
    return highest;
}

/* A part counts unless another lost what it gained, or it is a level cache's index. */
static verdict judge_parts(const judge *rules, const branch *whole) {
    verdict total = {.kind = VERDICT_UNKNOWN};
    double rise = 0;
    for (size_t i = 0; i < whole->part_count; i++) {
        verdict found = judge_trend(rules, whole->parts[i]);
        if (found.kind == VERDICT_GROWING) {
            add_growth(&total, found);
            rise += highest_rise(whole->parts[i], rules->line);
        }
    }
    return highest_rise(whole->trend, rules->line) >=
                   fmax(UNCANCELLED_SHARE * rise,
                        MIN_RISE_OF_WHOLE * whole->trend->at_age[0].at_end.bytes)
               ? total
               : (verdict){.kind = VERDICT_UNKNOWN};
}

/* Makes a group of the branches that were handed up, if their pool grows. */
static bool try_group(grouping *state, branch *branches, size_t count, const trend *pool) {
    verdict found = judge_trend(state->rules, pool);
    if (found.kind != VERDICT_GROWING && count == 1 && branches->site == HANDED_UP) {
        found = judge_parts(state->rules, branches);
    }
    if (found.kind != VERDICT_GROWING) {
        return false;
    }
    double most_fresh = 0;
    for (size_t i = 0; i < count; i++) {
        if (branches[i].site == HANDED_UP) {
            most_fresh = fmax(most_fresh, fresh_bytes(branches[i].trend));
        }
    }
    state->has_diffuse_group |= most_fresh < DOMINANT_SHARE * fresh_bytes(pool);
    relabel(branches, count, HANDED_UP, state->groups.count);
    APPEND(state->groups) = found;
    return true;
}

static void group_under(grouping *state, branch *branches, size_t count, trend *parent) {
    const timeline *line = state->rules->line;
    trend pool = count == 1 ? *branches->trend : (trend){0};
    for (size_t first = 0, end = 0; count > 1 && first < count; first = end) {
        end = child_end(branches, count, first);
        group_under(state, branches + first, end - first, &pool);
    }
    if (try_group(state, branches, count, &pool)) {
        return;
    }
    if (peak_until(pool.at_age[0].held, line->end) >=
        fmax(DROWNING_SAMPLES * interval_of_site(line, pool.excess), DROWNING_BYTES)) {
        relabel(branches, count, HANDED_UP, SET_ASIDE); /* it would drown a leak further up */
    } else {
        trend_add(parent, &pool, line);
    }
}

/* Many groups, or diffuse ones, are pieces of one leak. So is a rest that rises as they do. */
static void merge_groups(grouping *state, branch *branches, size_t count, const trend *rest) {
    const timeline *line = state->rules->line;
    double live = rest->at_age[0].held[line->end];
    bool takes_rest = live > 0 && trend_rise(rest, line, FROM_MIDDLE) >= RISING_REST_SHARE * live;
    for (size_t i = 0; i < count; i++) {
        branches[i].site = branches[i].site != HANDED_UP || takes_rest ? 0 : HANDED_UP;
    }
    trend merged = pool_of(branches, count, 0, line);
    verdict whole = judge_trend(state->rules, &merged);
    if (whole.kind != VERDICT_GROWING) {
        whole = (verdict){.kind = VERDICT_GROWING};
        for (size_t i = 0; i < state->groups.count; i++) {
            add_growth(&whole, state->groups.items[i]);
        }
    }
    state->groups.items[0] = whole;
    state->groups.count = 1;
}

size_t group_branches(branch *branches, size_t count, const judge *rules,
                      verdict verdicts[MAX_SITES_PER_FUNCTION]) {
    grouping state = {.rules = rules};
    for (size_t i = 0; i < count; i++) {
        branches[i].site = HANDED_UP;
    }
    group_under(&state, branches, count, &(trend){0});
    relabel(branches, count, SET_ASIDE, HANDED_UP);
    trend rest = pool_of(branches, count, HANDED_UP, rules->line);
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
        verdicts[sites] = judge_trend(rules, &rest);
        relabel(branches, count, HANDED_UP, sites++);
    }
    return sites;
}
