#include "analysis/waits.h"

#include <math.h>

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

static int compare_places_then_totals(const void *first, const void *second) {
    int order = compare_places(first, second);
    return order ? order : compare_totals(first, second);
}

static void merge_sites(wait_findings *findings) {
    SORT(findings->sites, compare_places_then_totals);
    wait_site *sites = findings->sites.items;
    size_t kept = 0;
    for (size_t i = 0; i < findings->sites.count; i++) {
        if (kept == 0 || compare_places(&sites[kept - 1], &sites[i]) != 0) {
            sites[kept++] = sites[i];
            continue;
        }
        wait_site *sum = &sites[kept - 1];
        sum->waits += sites[i].waits;
        sum->wait_s += sites[i].wait_s;
        sum->longest_s = fmax(sum->longest_s, sites[i].longest_s);
    }
    findings->sites.count = kept;
    SORT(findings->sites, compare_totals);
}

static void take_totals(wait_findings *findings, const tenure_chunk *chunk,
                        wrapper_filter *wrappers) {
    findings->program = tenure_chunk_program(chunk);
    const tenure_wait_total *total = NULL;
    for (size_t i = 0; (total = tenure_chunk_wait_total(chunk, i)); i++) {
        APPEND(findings->sites) = (wait_site){find_site(wrappers, total->trace),
                                              total->trace->type ? total->trace->type : "lock",
                                              total->waits, total->wait_s, total->longest_s};
        findings->waits += total->waits;
        findings->wait_s += total->wait_s;
    }
    merge_sites(findings);
}

static int compare_lengths(const void *a, const void *b) {
    return ORDER(((const placed_wait *)b)->wait.wait_s, ((const placed_wait *)a)->wait.wait_s);
}

static void take_long_waits(wait_findings *findings, const tenure_chunk *chunk,
                            wrapper_filter *wrappers) {
    const tenure_long_wait *wait = NULL;
    for (size_t i = 0; (wait = tenure_chunk_long_wait(chunk, i)); i++) {
        APPEND(findings->longest) = (placed_wait){*wait, find_site(wrappers, wait->trace)};
    }
    SORT(findings->longest, compare_lengths);
    if (findings->longest.count > LONGEST_WAITS_KEPT) {
        findings->longest.count = LONGEST_WAITS_KEPT;
    }
}

static uint64_t long_waits_until(const tenure_chunk_info *info) {
    return info && info->locks ? info->locks->long_waits : 0;
}

bool find_waits(tenure_reader *reader, const tenure_process *process, wrapper_filter *wrappers,
                wait_findings *findings) {
    *findings = (wait_findings){0};
    for (size_t i = process->chunk_count; i-- > 0;) {
        const tenure_chunk_info *info = tenure_process_chunk(process, i);
        bool has_news =
            long_waits_until(info) > long_waits_until(tenure_process_chunk(process, i - 1));
        tenure_chunk *chunk =
            info->locks && (has_news || !findings->last) ? tenure_chunk_open(reader, info) : NULL;
        if (chunk && !findings->last) {
            findings->last = info;
            take_totals(findings, chunk, wrappers);
        }
        if (chunk) {
            take_long_waits(findings, chunk, wrappers);
        }
        tenure_chunk_close(chunk);
    }
    return findings->last != NULL;
}

void wait_findings_free(wait_findings *findings) {
    free(findings->sites.items);
    free(findings->longest.items);
}
