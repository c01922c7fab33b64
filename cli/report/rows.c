#include "cli/report/rows.h"

bool grows(const process_findings *findings, const site *each) {
    (void)findings;
    return is_growing(each);
}

static int compare_places(const row *a, const row *b) {
    const tenure_trace *one = a->site->position.trace;
    const tenure_trace *other = b->site->position.trace;
    int order = compare_site_functions(a->site->position, b->site->position);
    order = order ? order : strcmp(one->heap, other->heap);
    return order ? order : strcmp(one->type ? one->type : "", other->type ? other->type : "");
}

static int compare_places_and_processes(const void *a, const void *b) {
    int order = compare_places(a, b);
    return order ? order : ORDER(((const row *)a)->findings, ((const row *)b)->findings);
}

static void add_to_row(row *sum, const row *more) {
    sum->bytes += more->bytes;
    sum->margin = hypot(sum->margin, more->margin);
    sum->rate += more->rate;
    if (more->reach != SITE_UNKNOWN && more->reach != sum->reach) {
        sum->reach = sum->reach == SITE_UNKNOWN ? more->reach : SITE_MIXED;
    }
    int losing = is_losing(more->site) - is_losing(sum->site);
    if (losing ? losing > 0 : more->own_bytes > sum->own_bytes) {
        sum->findings = more->findings;
        sum->site = more->site;
        sum->size = more->size;
        sum->own_bytes = more->own_bytes;
    }
}

static void merge_shared_sites(row_list *rows) {
    SORT(*rows, compare_places_and_processes);
    size_t kept = 0;
    const process_findings *previous = NULL;
    for (size_t i = 0; i < rows->count; i++) {
        row each = rows->items[i];
        if (kept > 0 && compare_places(&rows->items[kept - 1], &each) == 0) {
            rows->items[kept - 1].processes += each.findings != previous;
            add_to_row(&rows->items[kept - 1], &each);
        } else {
            rows->items[kept++] = each;
        }
        previous = each.findings;
    }
    rows->count = kept;
}

static row row_of(const process_findings *findings, const site *each, site_measure size_of) {
    const sized_estimate *size = size_of ? size_of(each) : NULL;
    double bytes = size ? size->bytes : each->peak_bytes;
    return (row){.findings = findings,
                 .site = each,
                 .size = size,
                 .own_bytes = bytes,
                 .processes = 1,
                 .bytes = bytes,
                 .margin = size ? (size->range.high - size->range.low) / 2 : INFINITY,
                 .rate = each->verdict.rate,
                 .reach = each->reach.kind};
}

static int compare_rates(const void *a, const void *b) {
    return ORDER(((const row *)b)->rate, ((const row *)a)->rate);
}

static int compare_sizes(const void *a, const void *b) {
    return ORDER(((const row *)b)->bytes, ((const row *)a)->bytes);
}

row_list rows_of(const process_group *group, site_test lists, site_measure size_of) {
    row_list rows = {0};
    for (size_t i = 0; i < group->count; i++) {
        const process_findings *findings = group->items[i];
        for (size_t j = 0; j < findings->sites.count; j++) {
            if (lists(findings, &findings->sites.items[j])) {
                APPEND(rows) = row_of(findings, &findings->sites.items[j], size_of);
            }
        }
    }
    if (group->count > 1) {
        merge_shared_sites(&rows);
    }
    SORT(rows, lists == grows ? compare_rates : compare_sizes);
    return rows;
}
