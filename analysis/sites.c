#include "analysis/sites.h"

#include <math.h>

#include "analysis/diagnosis.h"
#include "analysis/generated_code.h"
#include "analysis/grouping.h"
#include "analysis/older_memory.h"
#include "analysis/pools.h"
#include "analysis/replacement.h"
#include "analysis/shape.h"

/* Shares of a site's bytes: that a shutdown left, and that it had of its peak just before. */
#define EMPTIED_SHARE 0.5
#define NEAR_PEAK_SHARE 0.5

typedef struct located_trace {
    const trace_tally *sums;
    trace_position site;
    bool is_suppressed;
    tenure_symbolizer *symbolizer;
} located_trace;

/* Traces that differ only inside wrappers, and so look the same in a report. */
typedef struct twin_traces {
    const located_trace *first, *end;
} twin_traces;

typedef struct site_search {
    const process_tally *tally;
    const judge *rules;
    LIST(located_trace) traces;
    LIST(branch) branches; /* each owned by twin traces; those of one function side by side */
    size_t *site_numbers; /* by the trace's index: one more than its site's place, before sorting */
    owned_memory owned;
} site_search;

/* Sorting traces by function */

/* A function that was inlined twice into one caller is told apart by that caller's lines. */
static int compare_lines(const tenure_location *a, const tenure_location *b) {
    for (; a && b && a->line == b->line; b = b->inlined_into) {
        a = a->inlined_into;
    }
    return a && b ? ORDER(a->line, b->line) : !b - !a;
}

static int compare_functions(const void *first, const void *second) {
    const located_trace *a = first;
    const located_trace *b = second;
    int order = a->is_suppressed - b->is_suppressed;
    order = order ? order : compare_site_functions(a->site, b->site);
    return order ? order : ORDER(a->site.trace->heap_index, b->site.trace->heap_index);
}

/* By line where that is known, since the compiler makes copies of a call. */
static int compare_calls(const located_trace *a, const located_trace *b, size_t out) {
    const tenure_frame *one = tenure_trace_frame(a->site.trace, a->site.frame + out);
    const tenure_frame *other = tenure_trace_frame(b->site.trace, b->site.frame + out);
    int order = ORDER((uintptr_t)one->function, (uintptr_t)other->function);
    if (order || one->address == other->address) {
        return order;
    }
    const tenure_location *here = tenure_symbolize(a->symbolizer, one);
    const tenure_location *there = tenure_symbolize(b->symbolizer, other);
    order = compare_lines(here, there);
    return order || here->line ? order : ORDER(one->address, other->address);
}

static int compare_callers(const void *first, const void *second) {
    const trace_position *a = &((const located_trace *)first)->site;
    const trace_position *b = &((const located_trace *)second)->site;
    int order = compare_functions(first, second);
    if (order || !a->location || !b->location) {
        return order;
    }
    order = compare_lines(a->location, b->location);
    order = order ? order : ORDER(a->trace->depth - a->frame, b->trace->depth - b->frame);
    for (size_t out = 1; order == 0 && a->frame + out < a->trace->depth; out++) {
        order = compare_calls(first, second, out);
    }
    return order;
}

static const located_trace *first_trace_of(const branch *each) {
    return ((const twin_traces *)each->owner)->first;
}

static size_t function_end(const site_search *search, size_t first) {
    const branch *branches = search->branches.items;
    size_t end = first + 1;
    while (end < search->branches.count && compare_functions(first_trace_of(&branches[first]),
                                                             first_trace_of(&branches[end])) == 0) {
        end++;
    }
    return end;
}

static const trend *trend_of(site_search *search, twin_traces twins) {
    static const trend nothing_live;
    if (twins.end - twins.first == 1) {
        return twins.first->sums->trend ? twins.first->sums->trend : &nothing_live;
    }
    trend *pooled = own(&search->owned, NEW(trend));
    for (const located_trace *each = twins.first; each < twins.end; each++) {
        trend_add(pooled, trend_of(search, (twin_traces){each, each + 1}), &search->tally->line);
    }
    return pooled;
}

static branch branch_of(site_search *search, twin_traces twins) {
    trace_position position = twins.first->site;
    size_t depth = position.trace->depth - position.frame;
    const void **callers = own(&search->owned, allocate(depth, sizeof *callers));
    for (size_t i = 0; i < depth; i++) {
        callers[i] = tenure_trace_frame(position.trace, position.frame + i)->function;
    }
    twin_traces *owner = own(&search->owned, NEW(twin_traces));
    *owner = twins;
    size_t count = (size_t)(twins.end - twins.first);
    const trend **parts = own(&search->owned, allocate(count, sizeof(const trend *)));
    size_t part_count = 0;
    for (const located_trace *each = twins.first; each < twins.end; each++) {
        parts[part_count] = each->sums->trend;
        part_count += each->sums->trend != NULL;
    }
    return (branch){.trend = trend_of(search, twins),
                    .callers = callers,
                    .depth = depth,
                    .owner = owner,
                    .parts = parts,
                    .part_count = part_count > 1 ? part_count : 0};
}

static void locate_traces(site_search *search, wrapper_filter *wrappers,
                          const suppressions *suppressed) {
    for (size_t i = 0; i < search->tally->traces.count; i++) {
        const trace_tally *sums = &search->tally->traces.items[i];
        if (sums->trace) {
            APPEND(search->traces) = (located_trace){
                sums, find_site(wrappers, sums->trace),
                is_suppressed(suppressed, wrappers->symbolizer, sums->trace), wrappers->symbolizer};
        }
    }
    SORT(search->traces, compare_callers);
    const located_trace *traces = search->traces.items;
    for (size_t first = 0, end = 0; first < search->traces.count; first = end) {
        while (end < search->traces.count && compare_callers(&traces[first], &traces[end]) == 0) {
            end++;
        }
        APPEND(search->branches) = branch_of(search, (twin_traces){traces + first, traces + end});
    }
}

/* Summing a site's traces */

static int compare_shares(const void *first, const void *second) {
    const thread_share *a = first;
    const thread_share *b = second;
    int order = ORDER(b->bytes, a->bytes);
    order = order ? order : strcmp(a->thread->name, b->thread->name);
    return order ? order : a->thread->has_exited - b->thread->has_exited;
}

/* A sawtooth may end low too, and a short-lived object is soon gone. So this asks for more: that
 * the site was growing, or held much of its peak in long-lived objects, or that the whole process
 * shrank. */
static bool was_emptied_by_shutdown(const site *subject, const trend *pooled,
                                    const process_tally *tally) {
    double long_lived = pooled->at_age[1].at_end.bytes;
    return tally->last->end != TENURE_END_NONE &&
           subject->live.bytes < EMPTIED_SHARE * subject->before_shutdown.bytes &&
           (is_growing(subject) || subject->verdict.rise > 0 ||
            long_lived >= NEAR_PEAK_SHARE * subject->peak_bytes ||
            recorded_bytes(tally->last) < EMPTIED_SHARE * recorded_bytes(tally->span_end));
}

typedef struct site_sums {
    site result;
    trend pooled;
    trace_tally total;
    LIST(const located_trace *) traces; /* in the order of the site's own */
} site_sums;

static double rise_of(const trend *subject, const timeline *line) {
    return subject ? fmax(0, trend_rise(subject, line, FROM_MIDDLE)) : 0;
}

/* The bytes of the trace that the site's row is about. */
static double shown_bytes(const site *subject, const trace_tally *sums) {
    return estimate_bytes(subject->was_emptied_by_shutdown ? &sums->at_span_end : &sums->live);
}

/* An object says more than the buffer that comes with it, and is often no larger. */
static double telling_rise(const trace_tally *sums, const timeline *line) {
    const double gain_of_a_type = 3;
    return rise_of(sums->trend, line) * (sums->trace->type ? gain_of_a_type : 1);
}

/* No tie is left to the order of the traces, which depends on addresses in this process. */
static bool is_more_telling(const site *subject, const timeline *line, const trace_tally *a,
                            const trace_tally *b) {
    int order = ORDER(shown_bytes(subject, a) > 0, shown_bytes(subject, b) > 0);
    if (order == 0 && (is_growing(subject) || subject->verdict.rise > 0)) {
        order = ORDER(telling_rise(a, line), telling_rise(b, line));
    }
    order = order ? order : ORDER(shown_bytes(subject, a), shown_bytes(subject, b));
    order = order ? order : ORDER(a->at_peak, b->at_peak);
    order = order ? order : ORDER(a->allocated_bytes, b->allocated_bytes);
    return order ? order > 0 : a->trace->index < b->trace->index;
}

/* Without debug information, a lambda has no frame but the library's that calls it. */
static bool hides_lambda(const located_trace *each) {
    static const char *const callers[] = {"std::_Function_handler<*", "*::call_once*",
                                          "*::call_mut*", NULL};
    FOR_EACH_CALLEE (at, each->symbolizer, each->site) {
        if (matches_any(callers, at.location->function)) {
            return true;
        }
    }
    return false;
}

static void choose_position(site *subject, const site_sums *sums, const timeline *line) {
    const located_trace *best = NULL;
    bool has_several_calls = false;
    for (size_t i = 0; i < sums->traces.count; i++) {
        const located_trace *each = sums->traces.items[i];
        has_several_calls |= best && position_address(each->site) != position_address(best->site);
        if (!best || is_more_telling(subject, line, each->sums, best->sums)) {
            best = each;
            subject->position = each->site;
        }
    }
    const tenure_location *location = subject->position.location;
    subject->may_be_merged = location && !location->path && !location->is_language &&
                             (has_several_calls || (best && hides_lambda(best)));
}

/* Turns the traces' rises into parts of the site's rate. */
static void share_out_growth(site *subject) {
    double rise = 0;
    for (size_t i = 0; i < subject->traces.count; i++) {
        rise += subject->traces.items[i].growth_rate;
    }
    double rate = growth_of(subject->verdict);
    for (size_t i = 0; i < subject->traces.count; i++) {
        site_trace *each = &subject->traces.items[i];
        bool is_shown = each->trace == subject->position.trace;
        each->growth_rate = rate * (rise > 0 ? each->growth_rate / rise : is_shown);
    }
}

static void add_trace(site_sums *sums, const located_trace *located, const timeline *line) {
    const trace_tally *more = located->sums;
    APPEND(sums->result.traces) = (site_trace){more->trace, rise_of(more->trend, line)};
    estimate_add(&sums->total.live, &more->live);
    estimate_add(&sums->total.at_span_end, &more->at_span_end);
    sums->total.excess = fmax(sums->total.excess, more->excess);
    sums->total.at_peak += more->at_peak;
    sums->total.collection_bytes += more->collection_bytes;
    sums->total.allocated_bytes += more->allocated_bytes;
    for (size_t i = 0; i < more->threads.count; i++) {
        add_thread_share(&sums->result.threads, more->threads.items[i]);
    }
    APPEND(sums->traces) = located;
}

/* `number` is among the branches' sites, and `place` among the process's. */
static site sum_site(site_search *search, const branch *branches, size_t count, size_t number,
                     size_t place, verdict found) {
    const process_tally *tally = search->tally;
    site_sums sums = {
        .result = {.verdict = found, .is_suppressed = first_trace_of(branches)->is_suppressed}};
    for (const branch *each = branches; each < branches + count; each++) {
        const twin_traces *twins = each->owner;
        if (each->site == number) {
            trend_add(&sums.pooled, each->trend, &tally->line);
            for (const located_trace *twin = twins->first; twin < twins->end; twin++) {
                add_trace(&sums, twin, &tally->line);
                search->site_numbers[twin->site.trace->index] = place + 1;
            }
        }
    }
    site result = sums.result;
    const trace_tally total = sums.total;
    SORT(result.threads, compare_shares);
    result.interval = interval_of_site(&tally->line, total.excess);
    result.smallest_visible_leak = smallest_visible_leak(search->rules, total.excess);
    result.live = size_of_estimate(&total.live, result.interval);
    result.before_shutdown = size_of_estimate(&total.at_span_end, result.interval);
    result.peak_bytes =
        fmax(fmax(peak_until(sums.pooled.at_age[0].held, tally->line.end), total.at_peak),
             fmax(result.live.bytes, result.before_shutdown.bytes));
    result.allocated_bytes = fmax(total.allocated_bytes, result.peak_bytes);
    result.was_emptied_by_shutdown = was_emptied_by_shutdown(&result, &sums.pooled, tally);
    choose_position(&result, &sums, &tally->line);
    free(sums.traces.items);
    for (baseline since = 0; tally->line.can_be_judged && since < BASELINES; since++) {
        result.changes[since] = change_since(&sums.pooled.at_age[0], since);
        result.net_sizes[since] = sums.pooled.sizes_at_end;
        size_sums_add(&result.net_sizes[since], sums.pooled.sizes_at_baseline[since], -1);
    }
    const tenure_heap_total *heap =
        ITEM_OR_NULL(tally->heaps, first_trace_of(branches)->site.trace->heap_index);
    result.is_collected = heap && heap->is_collected;
    result.is_nested = heap && heap->parent;
    result.part = heap ? part_of_heap(heap) : PART_LIVE;
    result.mean_collections =
        result.live.bytes > 0 ? total.collection_bytes / result.live.bytes : 0;
    return result;
}

/* The whole */

static int compare_sites(const void *first, const void *second) {
    const site *a = first;
    const site *b = second;
    int order = ORDER(growth_of(b->verdict), growth_of(a->verdict));
    order = order ? order : ORDER(b->live.bytes, a->live.bytes);
    order = order ? order : ORDER(b->peak_bytes, a->peak_bytes);
    order = order ? order : strcmp(site_name(a), site_name(b));
    return order ? order : ORDER(a->position.trace->index, b->position.trace->index);
}

static judge prepare_judge(site_search *search) {
    size_t candidates = 0;
    for (size_t first = 0, end = 0; first < search->branches.count; first = end) {
        end = function_end(search, first);
        sort_branches(search->branches.items + first, end - first);
        candidates +=
            count_candidates(search->branches.items + first, end - first, &search->tally->line);
    }
    return judge_for(&search->tally->line, candidates);
}

static void add_reach(site_search *search, reach_query query, process_findings *findings) {
    query.trace_count = search->tally->traces.count;
    query.site_of_trace = search->site_numbers;
    query.site_count = findings->sites.count;
    reach_subject *subjects = own(&search->owned, allocate(query.site_count, sizeof *subjects));
    for (size_t i = 0; i < query.site_count; i++) {
        site *each = &findings->sites.items[i];
        subjects[i] =
            (reach_subject){&each->reach, is_growing(each) || each->verdict.rise > 0,
                            each->was_emptied_by_shutdown ? findings->span_end->time_s : 0};
    }
    query.sites = subjects;
    query.heap_count = findings->heaps.count;
    query.heaps = findings->searches = allocate(query.heap_count, sizeof(heap_reach));
    find_reach(&query);
    for (site *each = findings->sites.items; each < findings->sites.items + findings->sites.count;
         each++) {
        if (each->reach.lost_trace) {
            each->lost_position = find_site(query.wrappers, each->reach.lost_trace);
        }
    }
}

static void withdraw_verdict(site *each) {
    each->has_missed_frees = true;
    each->verdict = (verdict){.kind = VERDICT_UNKNOWN};
    chain_free(&each->reach.steps);
    each->reach = (site_reach){0};
    each->lost_position = each->replaces = (trace_position){0};
}

static void withdraw_impossible_sites(site_search *search, process_findings *findings) {
    placed_samples blocks = search->tally->blocks;
    for (size_t i = 0; i < blocks.count; i++) {
        blocks.items[i].site = search->site_numbers[blocks.items[i].trace_index];
    }
    bool *by_number = own(&search->owned, allocate(findings->sites.count + 1, sizeof(bool)));
    find_missed_frees(blocks, by_number);
    for (size_t i = 0; i < findings->sites.count; i++) {
        if (by_number[i + 1]) {
            withdraw_verdict(&findings->sites.items[i]);
        }
    }
}

bool find_sites(tenure_reader *reader, const tenure_process *process, const selection *chosen,
                wrapper_filter *wrappers, const suppressions *suppressed,
                process_findings *findings) {
    process_tally tally;
    if (!tally_process(reader, process, chosen, &tally)) {
        return false;
    }
    site_search search = {.tally = &tally};
    search.site_numbers = own(&search.owned, allocate(tally.traces.count, sizeof(size_t)));
    locate_traces(&search, wrappers, suppressed);
    judge rules = prepare_judge(&search);
    search.rules = &rules;
    *findings = (process_findings){
        .process = process,
        .last = tally.last,
        .span_end = tally.span_end,
        .peak = tally.peak,
        .program = tally.program,
        .heaps = tally.heaps,
        .could_be_judged = tally.line.can_be_judged,
        .judged_from_s = tally.picks[tally.line.windows[FROM_MIDDLE].from]->time_s,
        .idle_s = tally.line.idle_s,
        .smallest_visible_leak = smallest_visible_leak(&rules, 0),
        .smallest_visible_leak_if_busy = smallest_visible_leak(&rules, INFINITY)};
    for (size_t first = 0, end = 0; first < search.branches.count; first = end) {
        end = function_end(&search, first);
        verdict verdicts[MAX_SITES_PER_FUNCTION];
        size_t count = group_branches(search.branches.items + first, end - first, &rules, verdicts);
        for (size_t i = 0; i < count; i++) {
            site summed = sum_site(&search, search.branches.items + first, end - first, i,
                                   findings->sites.count, verdicts[i]);
            APPEND(findings->sites) = summed;
        }
    }
    add_reach(
        &search,
        (reach_query){.reader = reader, .process = process, .chosen = chosen, .wrappers = wrappers},
        findings);
    find_replacements(findings->sites.items, findings->sites.count);
    withdraw_impossible_sites(&search, findings);
    allow_for_older_memory(findings, &tally);
    for (size_t i = 0; i < findings->sites.count; i++) {
        site *each = &findings->sites.items[i];
        share_out_growth(each);
        if (each->replaces.location) {
            each->replaced_caller = trace_caller(wrappers->symbolizer, each->replaces);
        }
        each->piece_bytes = pool_piece_bytes(each, wrappers->symbolizer);
        each->missing_names = find_missing_names(wrappers->symbolizer, each->position.trace);
        each->ends_at_cgo = ends_at_cgo(wrappers->symbolizer, each->position.trace);
    }
    SORT(findings->sites, compare_sites);
    free(search.traces.items);
    free(search.branches.items);
    free_owned(&search.owned);
    diagnose(findings, &tally, wrappers->symbolizer);
    tally.heaps = (heap_totals){0}; /* the findings have them now */
    tally_free(&tally);
    return true;
}

void findings_free(process_findings *findings) {
    for (size_t i = 0; i < findings->sites.count; i++) {
        free(findings->sites.items[i].threads.items);
        free(findings->sites.items[i].traces.items);
        chain_free(&findings->sites.items[i].reach.steps);
    }
    free(findings->searches);
    free(findings->sites.items);
    free(findings->heaps.items);
}
