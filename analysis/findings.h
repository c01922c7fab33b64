/* All that a report says about one process, as data. The text, the JSON, the page, the gate and the
 * metrics only put it into their own words. */
#pragma once

#include <math.h>

#include "analysis/site.h"

/* The first of these that is true. */
typedef enum conclusion {
    CONCLUSION_GROWING,          /* a site is */
    CONCLUSION_RESIDENT_GROWING, /* but no site */
    CONCLUSION_NOT_JUDGED,       /* too few checkpoints, or samples without weights */
    CONCLUSION_RISEN,            /* a site or resident memory rose, and could not be judged */
    CONCLUSION_UNDECIDED,        /* a site of a size that matters is unknown */
    CONCLUSION_STEADY,
    CONCLUSIONS
} conclusion;

/* Of resident growth that the growing sites do not explain. */
typedef enum growth_cause {
    CAUSE_NONE,
    CAUSE_SMALL_SITES,
    CAUSE_INHERITED,
    CAUSE_FRAGMENTATION,
    CAUSE_OVERHEAD_OF_GROWTH,
    CAUSE_COLLECTED_HEAP,
    CAUSE_UNSEEN_HEAP,
    CAUSE_LIVE_OR_FREE,
    CAUSE_SMALL_MAPPINGS,
    CAUSE_DEEPER_STACKS,
    CAUSE_FILES,
    CAUSE_UNSEEN_MEMORY,
    CAUSE_UNSEEN_SINCE_ATTACH,
    CAUSE_UNKNOWN, /* the system did not tell of what resident memory is made */
    GROWTH_CAUSES
} growth_cause;

/* As the JSON names them. */
extern const char *const conclusion_names[CONCLUSIONS];
extern const char *const growth_cause_names[GROWTH_CAUSES];
extern const char *const older_standing_names[OLDER_STANDINGS];

/* Some of the sites. */
typedef struct site_count {
    size_t count;
    double bytes;
    const site *largest; /* by those bytes; NULL if there is none */
} site_count;

/* Of a process that tenure attached to; else all zero. */
typedef struct older_findings {
    bool was_attached;
    double bytes_at_attach; /* anonymous and resident; none of it has a site */

    /* The whole heap, whenever it was allocated, at the end of the span. */
    bool is_counted; /* by the allocator; else anonymous resident memory stands for it */
    double whole_bytes;
    verdict whole;

    site_count replacing, untold; /* by their rises */
} older_findings;

typedef struct process_findings {
    const tenure_process *process;
    const tenure_chunk_info *last, *span_end, *peak;
    const tenure_module *program;
    heap_totals heaps;
    heap_reach *searches; /* one for each heap */
    LIST(site) sites;     /* the growing ones by rate, and then the others by live bytes */

    bool could_be_judged;
    bool lacks_deleted_chunks; /* it could not, but had written enough */
    bool was_abridged;         /* the disk cap has left it fewer samples to judge by */
    double judged_from_s;      /* the rise that a verdict tests runs from here to `span_end` */
    double idle_s;             /* after `span_end`, and so not judged */
    double smallest_visible_leak, smallest_visible_leak_if_busy; /* as its site is quiet or busy */

    conclusion conclusion;
    size_t growing_count;
    double growth_rate;     /* of all growing sites */
    site_count risen;       /* by their rises */
    site_count undecided;   /* by their sizes; not the risen ones */
    site_count replacing;   /* by their rises */
    site_count impossible;  /* whose frees were missed; by their sizes */
    double record_longer_s; /* to settle what rose or was not judged; else 0 */

    double lost_bytes;       /* but for nested heaps and suppressed sites */
    double unsure_bytes;     /* perhaps lost, but for suppressed sites */
    bool is_loss_notable;    /* beside growth, a trifle would distract */
    bool was_fully_searched; /* for lost memory */
    bool saw_shutdown;       /* `span_end` is just before an exit; what is gone since, that freed */
    double allocated_bytes;  /* but for nested and mapped heaps */

    older_findings older;
    resident_findings resident;
    growth_cause growth_cause;
    double unjoined_stacks;       /* their number, if ended threads keep theirs; else 0 */
    bool hides_python_objects;    /* in the growing pools of Python's own allocator */
    const char *linked_allocator; /* a function of one that tenure cannot see into; or NULL */
    double unseen_bytes;          /* if most memory came from neither malloc nor mmap; else 0 */
} process_findings;

/* Of its growing sites or its resident memory, whichever is faster. */
static inline double process_growth(const process_findings *findings) {
    return fmax(findings->growth_rate, growth_of(findings->resident.whole));
}

static inline const tenure_heap_total *heap_of(const process_findings *findings,
                                               const tenure_trace *trace) {
    return ITEM_OR_NULL(findings->heaps, trace->heap_index);
}

/* Only ever after an attach. */
static inline bool has_whole_heap_grown(const process_findings *findings) {
    return findings->older.was_attached &&
           (findings->older.whole.kind == VERDICT_GROWING || findings->older.whole.rise > 0);
}

/* Whether so many bytes are worth a row in this process, and whether they must have one. */
bool size_matters(const process_findings *findings, double bytes);
bool size_is_major(const process_findings *findings, double bytes);

/* If it is known that no heap can be searched, why the largest cannot; else NULL. */
const char *obstacle_to_any_search(const process_findings *findings);

/* Whether the site is unknown, and rose by an amount that matters. */
bool has_risen(const process_findings *findings, const site *each);

/* The programs that ran unrecorded since that time, in order. Nothing is known of their memory. */
typedef LIST(const tenure_escape *) escaped_programs;
escaped_programs find_escapes(const tenure_reader *reader, int64_t since_unix_ns);
