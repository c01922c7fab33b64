/* Who holds each site, by the latest search that succeeded for its heap, or by an earlier one if
 * that came too late. */
#pragma once

#include "analysis/chain.h"
#include "analysis/selection.h"

typedef enum reach_kind { SITE_UNKNOWN, SITE_HELD, SITE_LOST, SITE_MIXED } reach_kind;

/* All zero for a site that no search has seen. Bytes are as of the search. */
typedef struct site_reach {
    reach_kind kind;
    const tenure_heap_search *search; /* that found the root, if there is one */
    size_t heap_index;
    bool may_be_left_behind; /* by an interpreter's shutdown */
    double held_bytes, lost_bytes, unsure_bytes, garbage_bytes;

    const tenure_trace *lost_trace; /* that has lost the most, or NULL */
    double lost_trace_bytes;

    const tenure_root *root; /* that holds the most; NULL if nothing is held */
    const char *root_name;
    double root_bytes;
    size_t root_count;
    chain steps;                /* a typical one from that root */
    double formerly_held_bytes; /* if that root held what a later search found lost; else 0 */

    const tenure_root *other_root; /* that holds much of it too, or the next most; or NULL */
    const char *other_root_name;
    double other_root_bytes;
    bool is_shared; /* the two roots hold the same objects */
} site_reach;

static inline double searched_bytes(const site_reach *reach) {
    return reach->held_bytes + reach->lost_bytes + reach->unsure_bytes + reach->garbage_bytes;
}

/* Its name; NULL unless one named root holds most of the site. */
static inline const char *main_root_of(const site_reach *reach) {
    const double main_share = 0.8;
    bool has_name = reach->root && (reach->root->has_symbol || !reach->root->module);
    return has_name && reach->root_bytes >= main_share * searched_bytes(reach) ? reach->root_name
                                                                               : NULL;
}

typedef struct heap_reach {
    const tenure_heap_search *latest, *used; /* NULL if there is none; the second succeeded */
} heap_reach;

typedef struct reach_subject {
    site_reach *reach;
    bool matters;     /* enough to read earlier searches if the latest has not seen it */
    double emptied_s; /* from when a shutdown may have emptied it; 0 if none did */
} reach_subject;

typedef struct reach_query {
    tenure_reader *reader;
    const tenure_process *process;
    const selection *chosen; /* but for its times */
    wrapper_filter *wrappers;
    const reach_subject *sites;
    size_t site_count;
    const size_t *site_of_trace; /* by the trace's index: one more than its site's place, or 0 */
    size_t trace_count;
    heap_reach *heaps;
    size_t heap_count;
} reach_query;

/* Fills in the sites and the heaps, which must be zeroed. */
void find_reach(const reach_query *query);

const char *reach_name(reach_kind kind);
