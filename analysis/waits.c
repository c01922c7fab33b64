#include "analysis/waits.h"

#include <math.h>

#include "decoder/catalog.h"

/* More than these at one caller are the locks of objects, which are of interest only as a sum. */
enum { MAX_LOCKS_APART = 8 };

static int compare_places(const wait_site *a, const wait_site *b) {
    int order = compare_site_functions(a->position, b->position);
    order = order ? order : strcmp(a->kind, b->kind);
    return order || !a->position.location || !b->position.location
               ? order
               : ORDER(a->position.location->line, b->position.location->line);
}

static int compare_totals(const void *first, const void *second) {
    const wait_site *a = first;
    const wait_site *b = second;
    return a->wait_s != b->wait_s ? ORDER(b->wait_s, a->wait_s) : compare_places(a, b);
}

static int compare_callers(const wait_site *a, const wait_site *b) {
    int order = compare_places(a, b);
    return order ? order : strcmp(a->caller ? a->caller : "", b->caller ? b->caller : "");
}

static int compare_locks(const wait_site *a, const wait_site *b) {
    int order = compare_callers(a, b);
    return order ? order : ORDER(a->lock, b->lock);
}

static int compare_locks_then_totals(const void *first, const void *second) {
    int order = compare_locks(first, second);
    return order ? order : compare_totals(first, second);
}

static trace_position caller_of(tenure_symbolizer *symbolizer, trace_position position) {
    return position.location ? trace_caller(symbolizer, position) : position;
}

/* How many steps outwards their functions first differ; SIZE_MAX if they never do. */
static size_t parting_depth(tenure_symbolizer *symbolizer, trace_position a, trace_position b) {
    for (size_t depth = 0; a.location || b.location; depth++) {
        if (compare_site_functions(a, b) != 0) {
            return depth;
        }
        a = caller_of(symbolizer, a);
        b = caller_of(symbolizer, b);
    }
    return SIZE_MAX;
}

/* One line that many call is a helper. Its waits are told apart where their stacks first part. */
static void name_callers(tenure_symbolizer *symbolizer, wait_site *sites, size_t count) {
    size_t depth = SIZE_MAX;
    for (size_t i = 1; i < count; i++) {
        size_t parting = parting_depth(symbolizer, sites[0].position, sites[i].position);
        depth = parting < depth ? parting : depth;
    }
    for (size_t i = 0; depth != SIZE_MAX && i < count; i++) {
        trace_position at = sites[i].position;
        for (size_t step = 0; step < depth; step++) {
            at = caller_of(symbolizer, at);
        }
        sites[i].caller = at.location ? at.location->function : NULL;
    }
}

/* If some waits are for locks unknown, a known lock's figures would be only a part of its own. */
static void forget_many_locks(tenure_symbolizer *symbolizer, wait_site *sites, size_t count) {
    (void)symbolizer;
    size_t locks = 1;
    for (size_t i = 1; i < count; i++) {
        locks += sites[i].lock != sites[i - 1].lock;
    }
    for (size_t i = 0; i < count && (locks > MAX_LOCKS_APART || !sites[0].lock); i++) {
        sites[i].lock = 0;
    }
}

/* Sums them in the first, which waited longest, and leaves the others with no kind. */
static void add_up(tenure_symbolizer *symbolizer, wait_site *sites, size_t count) {
    for (wait_site *each = sites + 1; each < sites + count; each++) {
        sites->waits += each->waits;
        sites->wait_s += each->wait_s;
        sites->longest_s = fmax(sites->longest_s, each->longest_s);
        sites->has_other_callers |=
            parting_depth(symbolizer, sites->position, each->position) != SIZE_MAX;
        each->kind = NULL;
    }
}

static void mark_shared_line(tenure_symbolizer *symbolizer, wait_site *sites, size_t count) {
    (void)symbolizer;
    for (size_t i = 0; i < count; i++) {
        sites[i].shares_line = count > 1;
    }
}

static void for_each_group(wait_findings *findings, tenure_symbolizer *symbolizer,
                           int (*compare)(const wait_site *, const wait_site *),
                           void (*visit)(tenure_symbolizer *, wait_site *, size_t count)) {
    SORT(findings->sites, compare_locks_then_totals);
    wait_site *sites = findings->sites.items;
    for (size_t first = 0, end = 0; first < findings->sites.count; first = end) {
        while (end < findings->sites.count && compare(&sites[first], &sites[end]) == 0) {
            end++;
        }
        visit(symbolizer, sites + first, end - first);
    }
}

static void merge_sites(wait_findings *findings, tenure_symbolizer *symbolizer) {
    for_each_group(findings, symbolizer, compare_places, name_callers);
    for_each_group(findings, symbolizer, compare_callers, forget_many_locks);
    for_each_group(findings, symbolizer, compare_locks, add_up);
    size_t kept = 0;
    for (size_t i = 0; i < findings->sites.count; i++) {
        findings->sites.items[kept] = findings->sites.items[i];
        kept += findings->sites.items[kept].kind != NULL;
    }
    findings->sites.count = kept;
    for_each_group(findings, symbolizer, compare_places, mark_shared_line);
    SORT(findings->sites, compare_totals);
}

/* A recording has only the modules that stacks pass through, which mostly include a lock's own. */
static const char *name_of_lock(tenure_symbolizer *symbolizer, const wait_site *site) {
    const tenure_trace *trace = site->position.trace;
    const char *name = NULL;
    for (size_t i = 0; site->lock && !name && i < trace->depth; i++) {
        const tenure_module *module = tenure_trace_frame(trace, i)->function->module;
        name = module
                   ? tenure_symbolize_variable(symbolizer, module, site->lock - module->load_bias)
                   : NULL;
    }
    return name;
}

static void take_totals(wait_findings *findings, const process_weights *weights,
                        wrapper_filter *wrappers) {
    for (size_t i = 0; i < weights->traces.count; i++) {
        const weighted_trace *each = &weights->traces.items[i];
        if (each->trace->index == SIZE_MAX) { /* the dropped ones */
            continue;
        }
        wait_site site = {.position = find_site(wrappers, each->trace),
                          .kind = each->trace->type ? each->trace->type : "lock",
                          .lock = trace_lock(each->trace),
                          .waits = (uint64_t)llround(each->weight.objects),
                          .wait_s = estimate_bytes(&each->weight),
                          .longest_s = each->longest_s};
        APPEND(findings->sites) = site;
        findings->waits += site.waits;
        findings->wait_s += site.wait_s;
    }
    merge_sites(findings, wrappers->symbolizer);
    for (size_t i = 0; i < findings->sites.count; i++) {
        wait_site *site = &findings->sites.items[i];
        site->lock_name = name_of_lock(wrappers->symbolizer, site);
    }
}

static int compare_lengths(const void *a, const void *b) {
    return ORDER(((const placed_wait *)b)->wait.wait_s, ((const placed_wait *)a)->wait.wait_s);
}

static void take_long_waits(wait_findings *findings, const tenure_chunk *chunk,
                            const selection *chosen, wrapper_filter *wrappers) {
    const tenure_long_wait *wait = NULL;
    for (size_t i = 0; (wait = tenure_chunk_long_wait(chunk, i)); i++) {
        if (selects_trace(chosen, wait->trace) &&
            selects_thread(chosen, wait->thread->name, wait->thread->os_id)) {
            APPEND(findings->longest) = (placed_wait){*wait, find_site(wrappers, wait->trace)};
        }
    }
    SORT(findings->longest, compare_lengths);
    if (findings->longest.count > LONGEST_WAITS_KEPT) {
        findings->longest.count = LONGEST_WAITS_KEPT;
    }
}

static tenure_lock_counts counts_between(const tenure_chunk_info *base,
                                         const tenure_chunk_info *info) {
    tenure_lock_counts before = base && base->locks ? *base->locks : (tenure_lock_counts){0};
    tenure_lock_counts after = info->locks ? *info->locks : before;
    return (tenure_lock_counts){
        after.dropped_waits - before.dropped_waits, after.dropped_wait_s - before.dropped_wait_s,
        after.long_waits - before.long_waits, after.dropped_long_waits - before.dropped_long_waits};
}

bool find_waits(tenure_reader *reader, const tenure_process *process, const selection *chosen,
                wrapper_filter *wrappers, wait_findings *findings) {
    process_weights weights;
    if (!process->is_tenure || !weigh_process(reader, process, chosen, BY_WAIT, &weights)) {
        return false;
    }
    *findings = (wait_findings){.last = weights.chunk,
                                .duration_s = weights.chunk->time_s -
                                              (weights.base ? weights.base->time_s : 0),
                                .counts = counts_between(weights.base, weights.chunk),
                                .program = weights.program};
    take_totals(findings, &weights, wrappers);
    weights_free(&weights);
    chunk_range range = select_chunks(chosen, process);
    for (size_t i = range.first; i < range.end; i++) {
        const tenure_chunk_info *info = tenure_process_chunk(process, i);
        bool has_news = counts_between(tenure_process_chunk(process, i - 1), info).long_waits > 0;
        tenure_chunk *chunk = has_news ? tenure_chunk_open(reader, info) : NULL;
        if (chunk) {
            take_long_waits(findings, chunk, chosen, wrappers);
        }
        tenure_chunk_close(chunk);
    }
    return true;
}

void wait_findings_free(wait_findings *findings) {
    free(findings->sites.items);
    free(findings->longest.items);
}
