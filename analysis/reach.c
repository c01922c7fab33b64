#include "analysis/reach.h"

#include "analysis/estimate.h"

#define NEARLY_ALL 0.95

enum { MOST_SEARCHES_READ = 8, MOST_CHAINS_COMPARED = 256 };

typedef struct held_sample {
    site_reach *site;
    const char *root_name;
    const tenure_sample *sample;
    uint64_t hops;
} held_sample;

const char *reach_name(reach_kind kind) {
    static const char *const names[] = {[SITE_UNKNOWN] = "unknown",
                                        [SITE_HELD] = "held",
                                        [SITE_LOST] = "lost",
                                        [SITE_MIXED] = "mixed"};
    return names[kind];
}

static reach_kind kind_of(const site_reach *site) {
    double all = site->held_bytes + site->lost_bytes + site->unsure_bytes;
    return all == 0                               ? SITE_UNKNOWN
           : site->held_bytes >= NEARLY_ALL * all ? SITE_HELD
           : site->lost_bytes >= NEARLY_ALL * all ? SITE_LOST
           : site->lost_bytes > 0                 ? SITE_MIXED
                                                  : SITE_UNKNOWN;
}

/* The words of a stripped module cannot be told apart as variables, so they count as one root. */
static const char *root_key(const held_sample *held) {
    const tenure_root *root = held->sample->root;
    return root->module && !root->has_symbol && held->root_name == root->name ? root->module->name
                                                                              : held->root_name;
}

static int compare_roots(const held_sample *a, const held_sample *b) {
    int order = ORDER((uintptr_t)a->site, (uintptr_t)b->site);
    order = order ? order : strcmp(a->sample->root->kind, b->sample->root->kind);
    return order ? order : strcmp(root_key(a), root_key(b));
}

static int compare_held(const void *first, const void *second) {
    const held_sample *a = first;
    const held_sample *b = second;
    int order = compare_roots(a, b);
    order = order ? order : ORDER(b->hops, a->hops);
    return order ? order : ORDER(a->sample, b->sample);
}

/* Of the chains with the commonest number of steps, the longest. The samples have the longest
 * first. */
static const held_sample *most_typical(wrapper_filter *wrappers, const held_sample *held,
                                       size_t count) {
    enum { STEP_CLASSES = 64 };
    const held_sample *longest[STEP_CLASSES] = {0};
    double bytes[STEP_CLASSES] = {0};
    size_t best = 0;
    for (size_t i = 0; i < count; i += 1 + count / MOST_CHAINS_COMPARED) {
        chain steps = chain_to(wrappers, held[i].sample);
        size_t class = steps.count < STEP_CLASSES ? steps.count : STEP_CLASSES - 1;
        longest[class] = longest[class] ? longest[class] : &held[i];
        bytes[class] += weight_of(held[i].sample);
        best = bytes[class] > bytes[best] ? class : best;
        chain_free(&steps);
    }
    return longest[best] ? longest[best] : held;
}

static void offer_root(wrapper_filter *wrappers, const held_sample *held, size_t count) {
    site_reach *site = held->site;
    double bytes = 0;
    for (size_t i = 0; i < count; i++) {
        bytes += weight_of(held[i].sample);
    }
    if (site->root_count++ == 0 || bytes > site->root_bytes) {
        const held_sample *typical = most_typical(wrappers, held, count);
        chain_free(&site->steps);
        site->steps = chain_to(wrappers, typical->sample);
        site->root = typical->sample->root;
        site->root_name = typical->root_name;
        site->root_bytes = bytes;
    }
}

static uint64_t hops_to(const tenure_sample *sample) {
    uint64_t hops = 0;
    for (const tenure_link *link = sample->link; link; link = link->holder->link) {
        hops += 1 + link->skipped;
    }
    return hops;
}

/* NULL unless this chunk's search is the one that counts for the sample's heap. */
static site_reach *site_of(const reach_query *query, const tenure_chunk *chunk,
                           const tenure_sample *sample) {
    const tenure_trace *trace = sample->trace;
    const tenure_heap_total *heap = tenure_chunk_heap_total(chunk, trace->heap_index);
    bool counts = sample->reach != TENURE_REACH_NOT_SEARCHED &&
                  selects_sample(query->chosen, sample) && trace->index < query->trace_count &&
                  trace->heap_index < query->heap_count && heap && heap->search &&
                  query->heaps[trace->heap_index].used == heap->search;
    return counts ? query->site_of_trace[trace->index] : NULL;
}

static void take_samples(const reach_query *query, const tenure_chunk *chunk) {
    LIST(held_sample) held = {0};
    double *lost_by_trace = allocate(query->trace_count, sizeof(double));
    const tenure_sample *sample = NULL;
    for (size_t i = 0; (sample = tenure_chunk_sample(chunk, i)); i++) {
        site_reach *site = site_of(query, chunk, sample);
        if (!site) {
            continue;
        }
        site->was_searched = true;
        site->time_s = query->heaps[sample->trace->heap_index].used->time_s;
        site->held_bytes += sample->reach == TENURE_REACH_HELD ? weight_of(sample) : 0;
        site->lost_bytes += sample->reach == TENURE_REACH_LOST ? weight_of(sample) : 0;
        site->unsure_bytes += sample->reach == TENURE_REACH_UNSURE ? weight_of(sample) : 0;
        site->garbage_bytes += sample->reach == TENURE_REACH_GARBAGE ? weight_of(sample) : 0;
        site->kind = kind_of(site);
        if (sample->reach == TENURE_REACH_LOST &&
            (lost_by_trace[sample->trace->index] += weight_of(sample)) > site->lost_trace_bytes) {
            site->lost_trace = sample->trace;
            site->lost_trace_bytes = lost_by_trace[sample->trace->index];
        }
        if (sample->root) {
            APPEND(held) = (held_sample){
                site, tenure_symbolize_root(query->wrappers->symbolizer, sample->root), sample,
                hops_to(sample)};
        }
    }
    SORT(held, compare_held);
    for (size_t first = 0, end = 0; first < held.count; first = end) {
        while (end < held.count && compare_roots(&held.items[first], &held.items[end]) == 0) {
            end++;
        }
        offer_root(query->wrappers, held.items + first, end - first);
    }
    free(held.items);
    free(lost_by_trace);
}

/* Returns whether a heap that has something live still lacks an answer. */
static bool take_chunk(const reach_query *query, const tenure_chunk *chunk) {
    bool lacks_answer = false;
    const tenure_heap_total *total = NULL;
    for (size_t i = 0; i < query->heap_count && (total = tenure_chunk_heap_total(chunk, i)); i++) {
        heap_reach *heap = &query->heaps[i];
        heap->latest = heap->latest ? heap->latest : total->search;
        if (!heap->used && total->search && !total->search->problem) {
            heap->used = total->search;
        }
        lacks_answer |= !heap->used && total->live_bytes > 0 && !total->is_mapped;
    }
    take_samples(query, chunk);
    return lacks_answer;
}

void find_reach(const reach_query *query) {
    chunk_range range = {0, query->process->chunk_count};
    if (!query->process->is_tenure) { /* its counts are of one dump, and so must its paths be */
        range.end = select_chunks(query->chosen, query->process).end;
        range.first = range.end - (range.end > 0);
    }
    bool lacks_answer = true;
    size_t read = 0;
    for (size_t i = range.end; lacks_answer && read < MOST_SEARCHES_READ && i-- > range.first;) {
        const tenure_chunk_info *info = tenure_process_chunk(query->process, i);
        tenure_chunk *chunk = info->has_search ? tenure_chunk_open(query->reader, info) : NULL;
        if (chunk) {
            lacks_answer = take_chunk(query, chunk);
            tenure_chunk_close(chunk);
            read++;
        }
    }
}
