/* How some of a process's sites got to where they are: their sizes over time, and their ages. */
#pragma once

#include "analysis/sites.h"

enum { MAX_MOMENTS = 64, AGE_BINS = 12 };

/* Bytes; or samples, if another recorder took them and they have no weights. */
typedef struct site_history {
    sized_estimate at[MAX_MOMENTS];
    const tenure_chunk_info *aged_at; /* where site_size was measured; NULL if it cannot be read */
    double oldest_s;
    double by_age[AGE_BINS]; /* in even steps up to that age, the youngest first */
} site_history;

typedef struct process_history {
    size_t count;
    const tenure_chunk_info *moments[MAX_MOMENTS]; /* evenly spread, with the peak and the end */
    size_t places[MAX_MOMENTS];                    /* of those, among the process's chunks */
    site_history *sites;                           /* as they were listed; free this */
    double rest[MAX_MOMENTS];                      /* of the other sites that add up */
} process_history;

process_history find_history(tenure_reader *reader, const process_findings *findings,
                             const selection *chosen, const site *listed, size_t count);
