#include "analysis/difference.h"

#include <math.h>

void difference_add(difference *changes, int side, const process_weights *weights, measure by,
                    wrapper_filter *wrappers) {
    changes->intervals[side] =
        by == BY_WAIT ? 0 : fmax(changes->intervals[side], weights->interval);
    for (size_t i = 0; i < weights->traces.count; i++) {
        site_change added = {.position = find_site(wrappers, weights->traces.items[i].trace)};
        added.sums[side] = weights->traces.items[i].weight;
        APPEND(changes->sites) = added;
    }
}

static int compare_names(const site_change *a, const site_change *b) {
    int order = strcmp(position_function(a->position), position_function(b->position));
    return order ? order : strcmp(a->position.trace->heap, b->position.trace->heap);
}

static int compare_names_then_sizes(const void *first, const void *second) {
    const site_change *a = first;
    const site_change *b = second;
    int order = compare_names(a, b);
    return order ? order : ORDER(estimate_bytes(&b->sums[AFTER]), estimate_bytes(&a->sums[AFTER]));
}

static void merge_sites(difference *changes) {
    SORT(changes->sites, compare_names_then_sizes);
    site_change *sites = changes->sites.items;
    size_t kept = 0;
    for (size_t i = 0; i < changes->sites.count; i++) {
        if (kept == 0 || compare_names(&sites[kept - 1], &sites[i]) != 0) {
            sites[kept++] = sites[i];
        } else {
            estimate_add(&sites[kept - 1].sums[BEFORE], &sites[i].sums[BEFORE]);
            estimate_add(&sites[kept - 1].sums[AFTER], &sites[i].sums[AFTER]);
        }
    }
    changes->sites.count = kept;
}

static int compare_changes(const void *first, const void *second) {
    const site_change *a = first;
    const site_change *b = second;
    int order = b->is_beyond_noise - a->is_beyond_noise;
    order = order ? order : ORDER(fabs(b->change), fabs(a->change));
    return order ? order : compare_names(a, b);
}

/* The smaller side's samples understate its noise: if nothing has changed, it has missed the
 * difference. And the more sites could pass by chance, the more deviations it takes. */
void difference_judge(difference *changes) {
    merge_sites(changes);
    double deviations = sqrt(7 + 2 * log(fmax(1, (double)changes->sites.count)));
    for (site_change *each = changes->sites.items;
         each < changes->sites.items + changes->sites.count; each++) {
        double bytes[SIDES] = {estimate_bytes(&each->sums[BEFORE]),
                               estimate_bytes(&each->sums[AFTER])};
        int larger = bytes[AFTER] > bytes[BEFORE];
        double size = bytes[larger] / fmax(1, each->sums[larger].objects);
        double interval = changes->intervals[!larger];
        double missed =
            interval > 0 ? fabs(bytes[AFTER] - bytes[BEFORE]) * size / expm1(size / interval) : 0;
        each->change = bytes[AFTER] - bytes[BEFORE];
        each->margin = deviations * sqrt(each->sums[BEFORE].variance + each->sums[AFTER].variance +
                                         (size > 0 ? missed : 0));
        each->is_beyond_noise = fabs(each->change) > each->margin + 1e-6 * bytes[larger];
    }
    SORT(changes->sites, compare_changes);
}
