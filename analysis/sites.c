#include "analysis/sites.h"

#include <math.h>

#include "analysis/grouping.h"

typedef struct located_trace {
    const trace_tally *sums;
    trace_position site;
} located_trace;

typedef struct site_search {
    const process_tally *tally;
    LIST(located_trace) traces; /* those of one function side by side */
    branch *branches;           /* one for each trace, in the same stretches */
    owned_memory owned;
} site_search;

static const char *function_name(trace_position position) {
    return position.location ? position.location->function : "[no stack]";
}

const char *site_name(const site *subject) {
    return function_name(subject->position);
}

const sized_estimate *site_size(const site *subject) {
    return subject->was_emptied_by_shutdown ? &subject->before_shutdown : &subject->live;
}

/* Sorting traces by function */

static int compare_functions(const void *first, const void *second) {
    const trace_position *sides[] = {&((const located_trace *)first)->site,
                                     &((const located_trace *)second)->site};
    const char *keys[2][4];
    for (int i = 0; i < 2; i++) {
        const tenure_module *module = position_module(*sides[i]);
        const tenure_location *location = sides[i]->location;
        keys[i][0] = function_name(*sides[i]);
        keys[i][1] = sides[i]->trace->heap;
        keys[i][2] = module ? module->name : "";
        keys[i][3] = location && location->path ? basename(location->path) : "";
    }
    int order = 0;
    for (int part = 0; part < 4 && order == 0; part++) {
        order = strcmp(keys[0][part], keys[1][part]);
    }
    return order;
}

static size_t function_end(const site_search *search, size_t first) {
    const located_trace *traces = search->traces.items;
    size_t end = first + 1;
    while (end < search->traces.count && compare_functions(&traces[first], &traces[end]) == 0) {
        end++;
    }
    return end;
}

static branch branch_of(site_search *search, located_trace *located) {
    static const trend nothing_live;
    const tenure_trace *trace = located->site.trace;
    size_t depth = trace->depth - located->site.frame;
    const void **callers = own(&search->owned, allocate(depth, sizeof *callers));
    for (size_t i = 0; i < depth; i++) {
        callers[i] = tenure_trace_frame(trace, located->site.frame + i)->function;
    }
    return (branch){.trend = located->sums->trend ? located->sums->trend : &nothing_live,
                    .callers = callers,
                    .depth = depth,
                    .owner = located};
}

static void locate_traces(site_search *search, wrapper_filter *wrappers) {
    for (size_t i = 0; i < search->tally->traces.count; i++) {
        const trace_tally *sums = &search->tally->traces.items[i];
        if (sums->trace) {
            APPEND(search->traces) = (located_trace){sums, find_site(wrappers, sums->trace)};
        }
    }
    SORT(search->traces, compare_functions);
    search->branches = own(&search->owned, allocate(search->traces.count, sizeof(branch)));
    for (size_t i = 0; i < search->traces.count; i++) {
        search->branches[i] = branch_of(search, &search->traces.items[i]);
    }
}

/* Summing a site's traces */

static bool is_heavier(const trace_tally *a, const trace_tally *b) {
    double a_bytes = fmax(estimate_bytes(&a->live), estimate_bytes(&a->at_span_end));
    double b_bytes = fmax(estimate_bytes(&b->live), estimate_bytes(&b->at_span_end));
    return a_bytes != b_bytes ? a_bytes > b_bytes : a->allocated_bytes > b->allocated_bytes;
}

static sized_estimate with_range(const estimate *total, const timeline *line) {
    return (sized_estimate){estimate_bytes(total), total->objects,
                            estimate_range(total, line->interval)};
}

static int compare_shares(const void *a, const void *b) {
    return ORDER(((const thread_share *)b)->bytes, ((const thread_share *)a)->bytes);
}

/* A sawtooth may end low too, so this asks for a growing site, or a fall in the whole process. */
static bool was_emptied_by_shutdown(const site *subject, const process_tally *tally) {
    bool process_shrank =
        (double)tally->last->live_bytes < 0.5 * (double)tally->span_end->live_bytes;
    return tally->last->end != TENURE_END_NONE &&
           subject->live.bytes < subject->before_shutdown.bytes / 2 &&
           (subject->verdict.kind == VERDICT_GROWING || process_shrank);
}

static site sum_site(const process_tally *tally, const branch *branches, size_t count,
                     size_t number, verdict found) {
    site result = {.verdict = found};
    trend pooled = {0};
    trace_tally total = {.trend = &pooled};
    const trace_tally *heaviest = NULL;
    for (const branch *each = branches; each < branches + count; each++) {
        const located_trace *located = each->owner;
        if (each->site != number) {
            continue;
        }
        trend_add(total.trend, each->trend, &tally->line);
        estimate_add(&total.live, &located->sums->live);
        estimate_add(&total.at_span_end, &located->sums->at_span_end);
        total.at_peak += located->sums->at_peak;
        total.allocated_bytes += located->sums->allocated_bytes;
        for (size_t i = 0; i < located->sums->threads.count; i++) {
            add_thread_share(&result.threads, located->sums->threads.items[i]);
        }
        if (!heaviest || is_heavier(located->sums, heaviest)) {
            heaviest = located->sums;
            result.position = located->site;
        }
    }
    SORT(result.threads, compare_shares);
    result.live = with_range(&total.live, &tally->line);
    result.before_shutdown = with_range(&total.at_span_end, &tally->line);
    result.was_emptied_by_shutdown = was_emptied_by_shutdown(&result, tally);
    result.peak_bytes = fmax(fmax(trend_peak(total.trend, &tally->line), total.at_peak),
                             fmax(result.live.bytes, result.before_shutdown.bytes));
    result.allocated_bytes = fmax(total.allocated_bytes, result.peak_bytes);
    return result;
}

/* The whole */

static int compare_sites(const void *first, const void *second) {
    const site *a = first;
    const site *b = second;
    bool a_grows = a->verdict.kind == VERDICT_GROWING;
    bool b_grows = b->verdict.kind == VERDICT_GROWING;
    int order = a_grows && b_grows ? ORDER(b->verdict.rate, a->verdict.rate) : b_grows - a_grows;
    order = order ? order : ORDER(b->live.bytes, a->live.bytes);
    order = order ? order : ORDER(b->peak_bytes, a->peak_bytes);
    return order ? order : strcmp(site_name(a), site_name(b));
}

static judge prepare_judge(site_search *search) {
    size_t candidates = 0;
    for (size_t first = 0, end = 0; first < search->traces.count; first = end) {
        end = function_end(search, first);
        sort_branches(search->branches + first, end - first);
        candidates += count_candidates(search->branches + first, end - first, &search->tally->line);
    }
    return judge_for(&search->tally->line, candidates);
}

bool find_sites(tenure_reader *reader, const tenure_process *process, wrapper_filter *wrappers,
                process_findings *findings) {
    process_tally tally;
    if (!tally_process(reader, process, &tally)) {
        return false;
    }
    site_search search = {.tally = &tally};
    locate_traces(&search, wrappers);
    judge court = prepare_judge(&search);
    *findings = (process_findings){.process = process,
                                   .last = tally.last,
                                   .span_end = tally.span_end,
                                   .peak = tally.peak,
                                   .program = tally.program,
                                   .has_only_malloc = tally.has_only_malloc,
                                   .allocated_bytes = tally.allocated_bytes,
                                   .could_be_judged = tally.line.can_be_judged,
                                   .smallest_visible_leak = smallest_visible_leak(&court)};
    for (size_t first = 0, end = 0; first < search.traces.count; first = end) {
        end = function_end(&search, first);
        verdict verdicts[MAX_SITES_PER_FUNCTION];
        size_t count = group_branches(search.branches + first, end - first, &court, verdicts);
        for (size_t i = 0; i < count; i++) {
            APPEND(findings->sites) =
                sum_site(&tally, search.branches + first, end - first, i, verdicts[i]);
            findings->growth_rate += verdicts[i].kind == VERDICT_GROWING ? verdicts[i].rate : 0;
        }
    }
    SORT(findings->sites, compare_sites);
    free(search.traces.items);
    free_owned(&search.owned);
    tally_free(&tally);
    return true;
}

void findings_free(process_findings *findings) {
    for (size_t i = 0; i < findings->sites.count; i++) {
        free(findings->sites.items[i].threads.items);
    }
    free(findings->sites.items);
}
