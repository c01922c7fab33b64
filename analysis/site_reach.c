#include "analysis/site_reach.h"

#include <math.h>

#include "analysis/estimate.h"
#include "analysis/interpreters.h"
#include "decoder/catalog.h"
#include "format/heap_names.h"

#define NEARLY_ALL 0.95

/* Of the bytes of the main root, that another must have to be shown. */
#define CREDIBLE_SHARE 0.25

#define TOLERATED_DEVIATIONS 3

enum { MAX_CHAINS_COMPARED = 256 };

typedef struct held_sample {
    site_reach *site;
    const tenure_root *root;
    const char *root_name;
    const tenure_sample *sample;
    uint64_t hops;
} held_sample;

reach_kind kind_of_reach(const site_reach *site) {
    double all = site->held_bytes + site->lost_bytes + site->unsure_bytes;
    return all == 0                               ? SITE_UNKNOWN
           : site->held_bytes >= NEARLY_ALL * all ? SITE_HELD
           : site->lost_bytes >= NEARLY_ALL * all ? SITE_LOST
           : site->lost_bytes > 0                 ? SITE_MIXED
                                                  : SITE_UNKNOWN;
}

/* The words of a stripped module cannot be told apart as variables, so they count as one root. */
static const char *root_key(const held_sample *held) {
    const tenure_root *root = held->root;
    return root->module && !root->has_symbol && held->root_name == root->name ? root->module->name
                                                                              : held->root_name;
}

static int compare_roots(const held_sample *a, const held_sample *b) {
    int order = ORDER((uintptr_t)a->site, (uintptr_t)b->site);
    order = order ? order : strcmp(a->root->kind, b->root->kind);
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
    for (size_t i = 0; i < count; i += 1 + count / MAX_CHAINS_COMPARED) {
        chain steps = chain_to(wrappers, held[i].sample);
        size_t class = steps.count < STEP_CLASSES ? steps.count : STEP_CLASSES - 1;
        longest[class] = longest[class] ? longest[class] : &held[i];
        bytes[class] += weight_of(held[i].sample);
        best = bytes[class] > bytes[best] ? class : best;
        chain_free(&steps);
    }
    return longest[best] ? longest[best] : held;
}

typedef LIST(held_sample) held_samples;

static size_t end_of_root(const held_samples *held, size_t first) {
    size_t end = first;
    while (end < held->count && compare_roots(&held->items[first], &held->items[end]) == 0) {
        end++;
    }
    return end;
}

static double bytes_of(const held_sample *held, size_t count) {
    double bytes = 0;
    for (size_t i = 0; i < count; i++) {
        bytes += weight_of(held[i].sample);
    }
    return bytes;
}

typedef struct object_estimate {
    double count, margin;
} object_estimate;

/* Of those from `trace`, or of all if that is NULL. */
static object_estimate objects_among(const held_sample *held, size_t count,
                                     const tenure_trace *trace) {
    double objects = 0;
    double variance = 0;
    for (size_t i = 0; i < count; i++) {
        double weight =
            !trace || held[i].sample->trace == trace ? 1 / held[i].sample->probability : 0;
        objects += weight;
        variance += weight * (weight - 1);
    }
    return (object_estimate){objects, TOLERATED_DEVIATIONS * sqrt(variance)};
}

/* The search counts a family exactly, but cannot tell sites apart, and may split what is one
 * structure to the program. Where the samples contradict it, their estimate stands. */
static void check_last_count(chain_step *last, const held_sample *held, size_t count,
                             const tenure_trace *trace) {
    object_estimate most = objects_among(held, count, NULL);
    object_estimate least = objects_among(held, count, trace);
    if (last->family.size > 1 && (double)last->count > most.count + most.margin) {
        last->count = (uint64_t)llround(most.count);
    } else if (!last->is_partial && (double)last->count < least.count - least.margin) {
        last->count = (uint64_t)llround(least.count);
    }
}

static void offer_other_root(site_reach *site, const tenure_root *root, const char *name,
                             double bytes, bool is_shared) {
    if (bytes > site->other_root_bytes) {
        site->other_root = root;
        site->other_root_name = name;
        site->other_root_bytes = bytes;
        site->is_shared = is_shared;
    }
}

static void offer_root(const reach_query *query, const held_sample *held, size_t count) {
    site_reach *site = held->site;
    double bytes = bytes_of(held, count);
    if (site->root_count++ > 0 && bytes <= site->root_bytes) {
        offer_other_root(site, held->root, held->root_name, bytes, false);
        return;
    }
    offer_other_root(site, site->root, site->root_name, site->root_bytes, false);
    const held_sample *typical = most_typical(query->wrappers, held, count);
    chain_free(&site->steps);
    site->steps = chain_to(query->wrappers, typical->sample);
    if (query->process->is_tenure) {
        check_last_count(&site->steps.items[site->steps.count - 1], held, count,
                         typical->sample->trace);
    }
    site->root = typical->root;
    site->root_name = typical->root_name;
    site->root_bytes = bytes;
}

static held_sample under_root(const reach_query *query, held_sample held, const tenure_root *root) {
    held.root = root;
    held.root_name = tenure_symbolize_root(query->wrappers->symbolizer, root);
    return held;
}

/* The roots that hold what a site's main root does too. */
static void offer_sharing_roots(const reach_query *query, const held_samples *held) {
    held_samples shared = {0};
    for (const held_sample *each = held->items; each < held->items + held->count; each++) {
        held_sample main = {each->site, each->site->root, .root_name = each->site->root_name};
        if (each->sample->other_root && compare_roots(each, &main) == 0) {
            APPEND(shared) = under_root(query, *each, each->sample->other_root);
            shared.count -= compare_roots(&shared.items[shared.count - 1], &main) == 0;
        }
    }
    SORT(shared, compare_held);
    for (size_t first = 0, end = 0; first < shared.count; first = end) {
        const held_sample *each = &shared.items[first];
        end = end_of_root(&shared, first);
        offer_other_root(each->site, each->root, each->root_name, bytes_of(each, end - first),
                         true);
    }
    free(shared.items);
}

static uint64_t hops_to(const tenure_sample *sample) {
    uint64_t hops = 0;
    for (const tenure_link *link = sample->link; link; link = link->holder->link) {
        hops += 1 + link->skipped;
    }
    return hops;
}

/* Python's own heap is searched before the shutdown, and malloc's after it. */
static bool is_lost_after_shutdown(const tenure_heap_total *heap, const tenure_sample *sample) {
    return sample->reach == TENURE_REACH_LOST && heap->search->is_at_end &&
           strcmp(heap->name, PYTHON_HEAP) != 0;
}

/* What an interpreter allocated for itself cannot be called lost once it has shut down. */
static tenure_reach reach_of(const reach_query *query, const tenure_heap_total *heap,
                             const tenure_sample *sample) {
    bool may_be_left_behind =
        is_lost_after_shutdown(heap, sample) &&
        (is_by_hidden_interpreter(sample->trace) ||
         is_interpreter(position_module(find_site(query->wrappers, sample->trace))));
    return may_be_left_behind ? TENURE_REACH_UNSURE : sample->reach;
}

static void add_bytes(site_reach *site, tenure_reach reach, double bytes) {
    site->held_bytes += reach == TENURE_REACH_HELD ? bytes : 0;
    site->lost_bytes += reach == TENURE_REACH_LOST ? bytes : 0;
    site->unsure_bytes += reach == TENURE_REACH_UNSURE ? bytes : 0;
    site->garbage_bytes += reach == TENURE_REACH_GARBAGE ? bytes : 0;
    site->kind = kind_of_reach(site);
}

static held_samples take_samples(const reach_query *query, const tenure_chunk *chunk,
                                 site_reach *sites) {
    held_samples held = {0};
    double *lost_by_trace = allocate(query->trace_count, sizeof(double));
    const tenure_sample *sample = NULL;
    for (size_t i = 0; (sample = tenure_chunk_sample(chunk, i)); i++) {
        const tenure_trace *trace = sample->trace;
        const tenure_heap_total *heap = tenure_chunk_heap_total(chunk, trace->heap_index);
        if (sample->reach == TENURE_REACH_NOT_SEARCHED || !selects_sample(query->chosen, sample) ||
            trace->index >= query->trace_count || !query->site_of_trace[trace->index] ||
            trace->heap_index >= query->heap_count || !heap || !heap->search ||
            heap->search->problem) {
            continue;
        }
        site_reach *site = &sites[query->site_of_trace[trace->index] - 1];
        site->search = heap->search;
        site->heap_index = trace->heap_index;
        tenure_reach reach = reach_of(query, heap, sample);
        add_bytes(site, reach, weight_of(sample));
        if (is_lost_after_shutdown(heap, sample)) {
            site->may_be_left_behind = site->may_be_left_behind || runs_in_interpreter(trace);
        }
        if (reach == TENURE_REACH_LOST &&
            (lost_by_trace[trace->index] += weight_of(sample)) > site->lost_trace_bytes) {
            site->lost_trace = trace;
            site->lost_trace_bytes = lost_by_trace[trace->index];
        }
        if (sample->root) {
            APPEND(held) =
                under_root(query, (held_sample){site, .sample = sample, .hops = hops_to(sample)},
                           sample->root);
        }
    }
    free(lost_by_trace);
    return held;
}

site_reach *reach_in_chunk(const reach_query *query, const tenure_chunk *chunk) {
    site_reach *sites = allocate(query->site_count, sizeof *sites);
    held_samples held = take_samples(query, chunk, sites);
    SORT(held, compare_held);
    for (size_t first = 0, end = 0; first < held.count; first = end) {
        end = end_of_root(&held, first);
        offer_root(query, held.items + first, end - first);
    }
    offer_sharing_roots(query, &held);
    for (site_reach *site = sites; site < sites + query->site_count; site++) {
        if (site->other_root_bytes < CREDIBLE_SHARE * site->root_bytes) {
            site->other_root = NULL;
        }
    }
    free(held.items);
    return sites;
}
