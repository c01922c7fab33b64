#include "analysis/older_memory.h"

#include "format/heap_names.h"

#define DEVIATIONS 2.5
#define BLOCK_OVERHEAD 16.0 /* bytes that an allocator counts beyond a block's size, on average */
#define OVERHEAD_ERROR 0.1  /* as a share of the bytes */
#define LOST_SHARE 0.5
#define MAX_SHARE_REPLACED 0.5 /* of a rise, for the older memory to count as level beside it */

/* What a sample adds to resident memory: in tenure's tables, and in Python, whose sampled objects
 * are enlarged. */
#define OWN_BYTES_PER_SAMPLE 200.0
#define OWN_BYTES_PER_PYTHON_SAMPLE 600.0
#define OWN_BYTES_ERROR 0.5

enum { MAX_IN_SET = 10 };

/* A measure of all memory, whenever it was allocated. */
typedef struct gauge {
    bool is_allocators; /* its own count; else anonymous resident memory */
    double slack;       /* by which it drifts in a level process */
    double least_share; /* of a site's rise that it must show */
    double rise;
    verdict whole;
} gauge;

/* Some sites' rises, as the gauge would count them. */
typedef struct amount {
    double bytes, variance, magnitude;
} amount;

typedef struct suspect {
    site *site;
    amount rise;
    bool is_borne_out;
} suspect;

typedef struct balance {
    const gauge *by;
    double seconds;
    amount all;
    LIST(suspect) suspects; /* those that grow or rose, the largest rise first */
} balance;

/* The gauges */

static double counted_bytes(const tenure_chunk_info *info) {
    return info->residence ? info->residence->malloc_bytes : NAN;
}

static double anonymous_bytes(const tenure_chunk_info *info) {
    return info->residence && info->resident_bytes
               ? (double)info->resident_bytes - info->residence->file_bytes
               : NAN;
}

static bool was_attached(const process_tally *tally) {
    return tally->last->residence && !isnan(tally->last->residence->older_bytes);
}

void find_own_bytes(const process_tally *tally, double bytes[MAX_PICKS]) {
    double per_sample = !was_attached(tally)                ? 0
                        : has_python_objects(&tally->heaps) ? OWN_BYTES_PER_PYTHON_SAMPLE
                                                            : OWN_BYTES_PER_SAMPLE;
    for (int pick = 0; pick < tally->line.count; pick++) {
        bytes[pick] = per_sample * (double)tally->picks[pick]->live_samples;
    }
}

static gauge completed(gauge found, const timeline *line, const double bytes[MAX_PICKS]) {
    found.rise = bytes[line->end] - bytes[line->windows[FROM_MIDDLE].from];
    found.whole = judge_series(line, bytes, found.slack);
    return found;
}

/* A count that was skipped, to spare the host, is taken from the pick before. Python's large
 * objects are in malloc's count and its small ones are not, so there it measures neither heap. */
static gauge allocators_gauge(const process_tally *tally) {
    const timeline *line = &tally->line;
    int from = line->windows[FROM_MIDDLE].from;
    double bytes[MAX_PICKS] = {0};
    for (int pick = 0; pick < line->count; pick++) {
        bytes[pick] = has_python_objects(&tally->heaps) ? NAN : counted_bytes(tally->picks[pick]);
        if (isnan(bytes[pick]) && pick != from && pick != line->end) {
            bytes[pick] = pick > 0 ? bytes[pick - 1] : counted_bytes(tally->picks[from]);
        }
    }
    return completed((gauge){true, MIN_GROWTH_BYTES / 2, .least_share = 0.15}, line, bytes);
}

static gauge resident_gauge(const process_tally *tally) {
    const timeline *line = &tally->line;
    const double drift = 128 * 1024.0;
    double own[MAX_PICKS] = {0};
    find_own_bytes(tally, own);
    double bytes[MAX_PICKS] = {0};
    for (int pick = 0; pick < line->count; pick++) {
        bytes[pick] = anonymous_bytes(tally->picks[pick]) - own[pick];
    }
    double own_rise = fabs(own[line->end] - own[line->windows[FROM_MIDDLE].from]);
    return completed((gauge){false, drift + OWN_BYTES_ERROR * own_rise, .least_share = 0.5}, line,
                     bytes);
}

static bool has_grown(const gauge *by) {
    return by->whole.kind == VERDICT_GROWING || by->whole.rise > 0;
}

/* Amounts */

static amount rise_of(const site *each) {
    const change *seen = &each->changes[FROM_MIDDLE];
    size_sums sizes = each->net_sizes[FROM_MIDDLE];
    bool has_blocks = each->part == PART_LIVE && sizes.bytes != 0;
    double factor = has_blocks ? 1 + BLOCK_OVERHEAD / fmax(8, exp(mean_log_size(sizes))) : 1;
    return (amount){factor * seen->rise, pow(factor * change_deviation(seen, SAMPLING_ALONE), 2),
                    factor * fabs(seen->rise)};
}

static amount combined(amount one, amount other, double sign) {
    return (amount){one.bytes + sign * other.bytes, fmax(0, one.variance + sign * other.variance),
                    fmax(0, one.magnitude + sign * other.magnitude)};
}

static double margin_of(const balance *sums, amount some) {
    return DEVIATIONS * sqrt(some.variance) + OVERHEAD_ERROR * some.magnitude + sums->by->slack;
}

/* The questions */

/* Does the heap grow by more than all other sites could explain, or has the older memory given up
 * too little to matter? Memory that is lost is in no cache. */
static bool is_borne_out(const balance *sums, const suspect *each) {
    const gauge *by = sums->by;
    const site_reach *reach = &each->site->reach;
    amount others = combined(sums->all, each->rise, -1);
    double least = by->least_share * each->rise.bytes;
    double claimed = fmax(each->site->verdict.rise, growth_of(each->site->verdict) * sums->seconds);
    bool is_lost = reach->lost_bytes > LOST_SHARE * searched_bytes(reach);
    return (has_grown(by) && by->rise - others.bytes > fmax(least, margin_of(sums, others))) ||
           (has_grown(by) && is_lost && by->rise > least) ||
           sums->all.bytes - by->rise + margin_of(sums, sums->all) < MAX_SHARE_REPLACED * claimed;
}

static bool have_one_root(const site *a, const site *b) {
    return main_root_of(&a->reach) && main_root_of(&b->reach) &&
           strcmp(main_root_of(&a->reach), main_root_of(&b->reach)) == 0;
}

/* The parts of one container's entries grow together. */
static void bear_out_fellows(balance *sums) {
    const suspect *end = sums->suspects.items + sums->suspects.count;
    for (suspect *each = sums->suspects.items; each < end; each++) {
        for (const suspect *larger = sums->suspects.items; larger < each; larger++) {
            each->is_borne_out |= larger->is_borne_out && have_one_root(larger->site, each->site);
        }
    }
}

/* Beside a cache that turns over faster, no leak is needed to explain the growth. It is still known
 * by its size, if every set of sites that adds up to the growth has it. */
static void bear_out_by_size(balance *sums) {
    suspect *open[MAX_IN_SET];
    unsigned count = 0;
    amount settled = sums->all;
    for (size_t i = 0; i < sums->suspects.count && count < MAX_IN_SET; i++) {
        if (!sums->suspects.items[i].is_borne_out) {
            open[count++] = &sums->suspects.items[i];
            settled = combined(settled, sums->suspects.items[i].rise, -1);
        }
    }
    unsigned in_all = ~0U;
    for (unsigned set = 0; set < 1U << count; set++) {
        amount total = settled;
        for (unsigned i = 0; i < count; i++) {
            total = combined(total, open[i]->rise, set >> i & 1);
        }
        in_all &= fabs(total.bytes - sums->by->rise) <= margin_of(sums, total) ? set : ~0U;
    }
    for (unsigned i = 0; i < count && in_all != ~0U; i++) {
        if (in_all >> i & 1) {
            open[i]->is_borne_out = true;
            open[i]->site->beside_older = OLDER_MATCHED;
        }
    }
}

/* The answers */

/* A site that grows and also turns over has risen by more than the heap. */
static void keep_within_whole(const balance *sums, site *each) {
    verdict *own = &each->verdict;
    verdict whole = sums->by->whole;
    if (is_growing(each) && whole.kind == VERDICT_GROWING && sums->by->is_allocators &&
        own->rate - own->rate_margin > whole.rate + whole.rate_margin) {
        own->rate = whole.rate;
        own->rate_margin = whole.rate_margin;
    }
}

/* Resident memory can stay level over a leak, which then fills what the allocator had free. */
static void withdraw(const balance *sums, const suspect *each, amount borne_out, double span_s) {
    double unexplained = sums->by->rise - borne_out.bytes;
    bool is_rest_level = !has_grown(sums->by) || unexplained <= margin_of(sums, borne_out);
    bool is_replacing = sums->by->is_allocators && is_rest_level &&
                        unexplained < MAX_SHARE_REPLACED * each->rise.bytes &&
                        sums->all.bytes - sums->by->rise > margin_of(sums, sums->all);
    verdict *own = &each->site->verdict;
    double rise = fmax(own->rise, each->site->changes[FROM_MIDDLE].rise);
    each->site->beside_older = is_replacing ? OLDER_REPLACED : OLDER_UNTOLD;
    *own = (verdict){VERDICT_UNKNOWN, own->rate, own->rate_margin, .rise = is_replacing ? 0 : rise,
                     .record_longer_s = is_replacing ? 0 : span_s};
}

static int compare_rises(const void *a, const void *b) {
    return ORDER(((const suspect *)b)->rise.bytes, ((const suspect *)a)->rise.bytes);
}

static void judge_suspects(balance *sums, double span_s) {
    SORT(sums->suspects, compare_rises);
    suspect *end = sums->suspects.items + sums->suspects.count;
    amount settled = sums->all;
    for (suspect *each = sums->suspects.items; each < end; each++) {
        each->is_borne_out = is_borne_out(sums, each);
    }
    if (sums->by->is_allocators && sums->by->whole.kind == VERDICT_GROWING) {
        bear_out_by_size(sums);
    }
    bear_out_fellows(sums);
    for (const suspect *each = sums->suspects.items; each < end; each++) {
        settled = combined(settled, each->rise, each->is_borne_out ? 0 : -1);
    }
    for (const suspect *each = sums->suspects.items; each < end; each++) {
        if (each->is_borne_out) {
            keep_within_whole(sums, each->site);
        } else {
            withdraw(sums, each, settled, span_s);
        }
    }
}

/* The whole */

static bool is_in_malloc(const site *each) {
    return strcmp(each->position.trace->heap, MALLOC_HEAP) == 0;
}

/* What a filter has left out rises too, by no more than all that is recorded. */
static amount filtered_out(const process_findings *findings, const process_tally *tally) {
    const timeline *line = &tally->line;
    double bytes = recorded_bytes(tally->picks[line->end]) -
                   recorded_bytes(tally->picks[line->windows[FROM_MIDDLE].from]);
    for (size_t i = 0; i < findings->sites.count; i++) {
        bytes -= findings->sites.items[i].changes[FROM_MIDDLE].rise;
    }
    bytes = filters_samples(tally->chosen) ? fmax(0, bytes) : 0;
    return (amount){bytes, bytes * line->interval, bytes};
}

/* malloc's sites go by its count, if there is one, and all others by resident memory. A nested heap
 * is weighed in place of its parent. */
static void judge_sites(process_findings *findings, const process_tally *tally, const gauge *by,
                        bool nested) {
    const timeline *line = &tally->line;
    balance sums = {by, line->span_s - line->time_s[line->windows[FROM_MIDDLE].from],
                    .all = filtered_out(findings, tally)};
    for (size_t i = 0; i < findings->sites.count; i++) {
        site *each = &findings->sites.items[i];
        bool is_counted = findings->older.is_counted && is_in_malloc(each);
        if (each->is_nested != nested || (by->is_allocators && !is_counted)) {
            continue;
        }
        sums.all = combined(sums.all, rise_of(each), 1);
        if (is_counted == by->is_allocators && (is_growing(each) || each->verdict.rise > 0)) {
            APPEND(sums.suspects) = (suspect){each, rise_of(each), false};
        }
    }
    judge_suspects(&sums, line->span_s);
    free(sums.suspects.items);
}

void allow_for_older_memory(process_findings *findings, const process_tally *tally) {
    if (!was_attached(tally)) {
        return;
    }
    gauge counted = allocators_gauge(tally);
    gauge resident = resident_gauge(tally);
    older_findings *older = &findings->older;
    *older = (older_findings){.was_attached = true,
                              .bytes_at_attach = tally->last->residence->older_bytes,
                              .is_counted = !isnan(counted.rise)};
    older->whole_bytes = older->is_counted ? counted_bytes(tally->picks[tally->line.end])
                                           : anonymous_bytes(tally->picks[tally->line.end]);
    older->whole = older->is_counted ? counted.whole : resident.whole;
    if (!tally->line.can_be_judged) {
        return;
    }
    if (older->is_counted) {
        judge_sites(findings, tally, &counted, false);
    }
    judge_sites(findings, tally, &resident, false);
    judge_sites(findings, tally, &resident, true);
}
