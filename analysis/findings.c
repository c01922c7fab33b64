#include "analysis/findings.h"

/* Shares of the process's peak. */
#define SHARE_THAT_MATTERS 0.01
#define MAJOR_SHARE 0.05

/* A leak starts small, however large the rest is. */
#define RISE_THAT_ALWAYS_MATTERS 1e6

const char *const conclusion_names[CONCLUSIONS] = {
    [CONCLUSION_GROWING] = "growing",       [CONCLUSION_RESIDENT_GROWING] = "resident_growing",
    [CONCLUSION_NOT_JUDGED] = "not_judged", [CONCLUSION_RISEN] = "risen",
    [CONCLUSION_UNDECIDED] = "undecided",   [CONCLUSION_STEADY] = "steady"};

const char *const growth_cause_names[GROWTH_CAUSES] = {[CAUSE_SMALL_SITES] = "small_sites",
                                                       [CAUSE_INHERITED] = "inherited",
                                                       [CAUSE_FRAGMENTATION] = "fragmentation",
                                                       [CAUSE_OVERHEAD_OF_GROWTH] = "overhead",
                                                       [CAUSE_COLLECTED_HEAP] = "collected_heap",
                                                       [CAUSE_UNSEEN_HEAP] = "unseen_heap",
                                                       [CAUSE_LIVE_OR_FREE] = "live_or_free",
                                                       [CAUSE_SMALL_MAPPINGS] = "small_mappings",
                                                       [CAUSE_DEEPER_STACKS] = "deeper_stacks",
                                                       [CAUSE_FILES] = "files",
                                                       [CAUSE_UNSEEN_MEMORY] = "unseen_memory",
                                                       [CAUSE_UNKNOWN] = "unknown",
                                                       [CAUSE_UNSEEN_SINCE_ATTACH] =
                                                           "unseen_since_attach"};

const char *const older_standing_names[OLDER_STANDINGS] = {[OLDER_MATCHED] = "matches_heap",
                                                           [OLDER_REPLACED] = "replaces_older",
                                                           [OLDER_UNTOLD] = "untold"};

bool size_matters(const process_findings *findings, double bytes) {
    return bytes >= SHARE_THAT_MATTERS * recorded_bytes(findings->peak);
}

bool size_is_major(const process_findings *findings, double bytes) {
    return bytes >= MAJOR_SHARE * recorded_bytes(findings->peak);
}

const char *obstacle_to_any_search(const process_findings *findings) {
    const tenure_heap_total *largest = NULL;
    for (size_t i = 0; i < findings->heaps.count; i++) {
        const tenure_heap_total *heap = &findings->heaps.items[i];
        if (heap->is_mapped || heap->allocated_bytes == 0) {
            continue;
        }
        if (!heap->search_obstacle) {
            return NULL;
        }
        largest = largest && largest->live_bytes >= heap->live_bytes ? largest : heap;
    }
    return largest ? largest->search_obstacle : NULL;
}

bool has_risen(const process_findings *findings, const site *each) {
    double rise = each->verdict.rise;
    return rise >= fmin(RISE_THAT_ALWAYS_MATTERS, findings->smallest_visible_leak_if_busy) ||
           (rise >= MIN_GROWTH_BYTES && size_matters(findings, rise));
}

static int compare_escapes(const void *first, const void *second) {
    return ORDER((*(const tenure_escape *const *)first)->unix_ns,
                 (*(const tenure_escape *const *)second)->unix_ns);
}

escaped_programs find_escapes(const tenure_reader *reader, int64_t since_unix_ns) {
    escaped_programs found = {0};
    const tenure_escape *each = NULL;
    for (size_t i = 0; (each = tenure_reader_escape(reader, i)); i++) {
        if (each->unix_ns >= since_unix_ns) {
            APPEND(found) = each;
        }
    }
    SORT(found, compare_escapes);
    return found;
}
