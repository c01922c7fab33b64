/* Which code waits for locks. */
#pragma once

#include "analysis/weights.h"
#include "analysis/wrappers.h"

enum { LONGEST_WAITS_KEPT = 100 };

/* The waits from one line of code, for one caller and one lock. */
typedef struct wait_site {
    trace_position position; /* in the trace that waited longest */
    const char *kind;
    uint64_t lock;          /* its address; 0 if there are many, or it was not recorded */
    const char *lock_name;  /* if it is in a global variable; else NULL */
    const char *caller;     /* where the line's stacks first part; NULL if they do not */
    bool shares_line;       /* with other sites */
    bool has_other_callers; /* further out than `caller` */
    uint64_t waits;
    double wait_s;
    double longest_s; /* NaN if only some of its waits are selected */
} wait_site;

typedef struct placed_wait {
    tenure_long_wait wait;
    trace_position position;
} placed_wait;

typedef struct wait_findings {
    const tenure_chunk_info *last;
    double duration_s;         /* that the totals cover */
    tenure_lock_counts counts; /* in that time */
    const tenure_module *program;
    uint64_t waits; /* these two without the dropped ones */
    double wait_s;
    LIST(wait_site) sites;     /* the longest total first */
    LIST(placed_wait) longest; /* of the events in the chunks that are left, the longest first */
} wait_findings;

/* False unless locks were profiled in a selected chunk that can be read. */
bool find_waits(tenure_reader *reader, const tenure_process *process, const selection *chosen,
                wrapper_filter *wrappers, wait_findings *findings);
void wait_findings_free(wait_findings *findings);
