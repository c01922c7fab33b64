/* Where the resident memory is, and which part of it climbs. */
#pragma once

#include "analysis/verdict.h"

typedef enum resident_part {
    PART_LIVE,
    PART_INHERITED,
    PART_OLDER, /* than an attach */
    PART_FREE,
    PART_MAPPINGS,
    PART_STACKS,
    PART_FILES,
    PART_OTHER,
    RESIDENT_PARTS
} resident_part;

/* As the JSON report and the Prometheus export name them. */
extern const char *const resident_part_names[RESIDENT_PARTS];

/* The parts that are known add up to the resident bytes, and the others are NaN. */
typedef struct resident_split {
    double bytes[RESIDENT_PARTS];
} resident_split;

resident_split split_resident(const tenure_chunk_info *info);

typedef struct resident_findings {
    resident_split last;
    verdict whole;

    /* If the growing sites explain under half of its growth: the part with the most of the rest. */
    bool has_unexplained_growth;
    resident_part growing_part;
    double growing_part_rate;
    bool is_live_or_free; /* their sum grows, but neither alone can be said to */

    double seconds_to_limit; /* of the cgroup, from the last chunk; NaN unless it is on its way */
} resident_findings;

/* `site_rates` are those of the growing sites, by part. `own_bytes` do not count as growth. */
resident_findings find_resident_growth(const timeline *line, const tenure_chunk_info *const *picks,
                                       const double own_bytes[MAX_PICKS],
                                       const tenure_chunk_info *last,
                                       const double site_rates[RESIDENT_PARTS]);

resident_part part_of_heap(const tenure_heap_total *heap);
