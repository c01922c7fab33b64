#include "analysis/residence.h"

#include <math.h>
#include <string.h>

#include "format/heap_names.h"

/* Less is a warm-up: code that is paged in, and tenure's own tables. */
#define MIN_RISE (2 * 1024 * 1024.0)
#define MIN_SHARE 0.02

const char *const resident_part_names[RESIDENT_PARTS] = {
    "live",     "inherited",     "older", "free_in_allocator",
    "mappings", "thread_stacks", "files", "other"};

resident_part part_of_heap(const tenure_heap_total *heap) {
    return !heap->is_mapped                      ? PART_LIVE
           : strcmp(heap->name, STACK_HEAP) == 0 ? PART_STACKS
                                                 : PART_MAPPINGS;
}

static double take(double *left, double bytes) {
    bytes = isnan(bytes) ? NAN : fmax(0, fmin(*left, bytes));
    *left -= isnan(bytes) ? 0 : bytes;
    return bytes;
}

/* The surest figures take their shares first. */
resident_split split_resident(const tenure_chunk_info *info) {
    static const tenure_residence unknown = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
    const tenure_residence *measured =
        info->residence && info->resident_bytes ? info->residence : &unknown;
    double left = (double)info->resident_bytes;
    resident_split split;
    double *bytes = split.bytes;
    bytes[PART_FILES] = take(&left, measured->file_bytes);
    bytes[PART_STACKS] = take(&left, measured->stack_bytes);
    bytes[PART_LIVE] = take(&left, measured->live_bytes);
    bytes[PART_MAPPINGS] = take(&left, measured->mapping_bytes);
    bytes[PART_INHERITED] = take(&left, measured->inherited_bytes);
    bytes[PART_OLDER] = take(
        &left, isnan(measured->older_bytes) && info->resident_bytes ? 0 : measured->older_bytes);
    bytes[PART_FREE] =
        take(&left, measured->allocator_bytes - bytes[PART_LIVE] - bytes[PART_INHERITED]);
    bytes[PART_OTHER] = info->resident_bytes ? left : NAN;
    return split;
}

static verdict judge_bytes(const timeline *line, const double bytes[MAX_PICKS]) {
    return judge_series(line, bytes, fmax(MIN_RISE, MIN_SHARE * bytes[line->end]));
}

/* The rate of the sum of some neighbouring parts; 0 unless it grows. */
static double rate_of_parts(const timeline *line, const resident_split *splits, resident_part first,
                            resident_part last, double noise) {
    double bytes[MAX_PICKS] = {0};
    for (int pick = 0; pick < line->count; pick++) {
        for (resident_part part = first; part <= last; part++) {
            bytes[pick] += splits[pick].bytes[part];
        }
    }
    return growth_of(judge_series(line, bytes, fmax(MIN_RISE / 2, 2 * noise)));
}

static void find_growing_part(resident_findings *findings, const timeline *line,
                              const tenure_chunk_info *const *picks, const double *own_bytes,
                              const double *site_rates) {
    resident_split splits[MAX_PICKS] = {0};
    for (int pick = 0; pick < line->count; pick++) {
        splits[pick] = split_resident(picks[pick]);
        splits[pick].bytes[PART_OTHER] -= own_bytes[pick];
    }
    double noise = noise_of_rise(line, splits[line->end].bytes[PART_LIVE]);
    double explained = 0;
    double most = 0;
    for (resident_part part = 0; part < RESIDENT_PARTS; part++) {
        double rate = rate_of_parts(line, splits, part, part, part <= PART_FREE ? noise : 0) -
                      site_rates[part];
        findings->growing_part = rate > most ? part : findings->growing_part;
        most = fmax(most, rate);
        explained += site_rates[part];
    }
    double in_heap = rate_of_parts(line, splits, PART_LIVE, PART_FREE, 0) - site_rates[PART_LIVE];
    findings->is_live_or_free = in_heap > 3 * most;
    findings->growing_part_rate =
        fmin(findings->is_live_or_free ? in_heap : most, findings->whole.rate);
    findings->has_unexplained_growth =
        explained < findings->whole.rate / 2 && findings->growing_part_rate > 0;
}

resident_findings find_resident_growth(const timeline *line, const tenure_chunk_info *const *picks,
                                       const double own_bytes[MAX_PICKS],
                                       const tenure_chunk_info *last,
                                       const double site_rates[RESIDENT_PARTS]) {
    double resident[MAX_PICKS] = {0};
    double in_group[MAX_PICKS] = {0};
    for (int pick = 0; pick < line->count; pick++) {
        resident[pick] = picks[pick]->resident_bytes
                             ? (double)picks[pick]->resident_bytes - own_bytes[pick]
                             : NAN;
        in_group[pick] = picks[pick]->residence ? picks[pick]->residence->cgroup_used_bytes : NAN;
    }
    resident_findings findings = {.last = split_resident(last),
                                  .whole = judge_bytes(line, resident),
                                  .seconds_to_limit = NAN};
    if (findings.whole.kind != VERDICT_GROWING) {
        return findings;
    }
    find_growing_part(&findings, line, picks, own_bytes, site_rates);
    /* The group's other processes may grow too. */
    verdict group = judge_bytes(line, in_group);
    double rate = fmax(findings.whole.rate, growth_of(group));
    const tenure_residence *latest =
        (last->end == TENURE_END_NONE ? last : picks[line->end])->residence;
    if (latest && !isnan(latest->cgroup_limit_bytes)) {
        findings.seconds_to_limit =
            fmax(0, latest->cgroup_limit_bytes - latest->cgroup_used_bytes) / rate;
    }
    return findings;
}
