/* All that a report says, before it takes the shape of text or JSON. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "analysis/sites.h"
#include "cli/view/warnings.h"
#include "format/deletion_log.h"

/* How a program ended, as only `tenure run` can know. */
typedef struct observed_end {
    int pid; /* 0 if nothing was observed */
    int wait_status;
    int64_t unix_ns;
} observed_end;

typedef struct report_options {
    suppressions suppressed;
    int64_t started_after_unix_ns; /* leaves out older processes */
    deletions reviewed;            /* by this very gate, before they were deleted */
    observed_end observed;
} report_options;

typedef struct report {
    view *source;
    const report_options *options;
    LIST(process_findings) processes;      /* in order of start */
    LIST(const process_findings *) ranked; /* the fastest growing first, then the largest */
    double highest_peak;                   /* the recorded bytes of any one */
    deletions deleted;                     /* whole processes, by the disk cap */
    warning_list warnings;                 /* of all processes */
    char *obstacle;                        /* why chunks are missing, if it is known; else NULL */
    escaped_programs escaped;
} report;

/* Close the report even if it has no process. */
void report_open(report *result, view *source, const report_options *options);
void report_close(report *subject);

/* False if it has no process, or the filters have left it no site. */
bool report_has_content(const report *subject);

/* A process in a container knows itself by an id that is another's out here. */
bool is_recorded_here(int pid);

void write_text_report(const report *subject, FILE *out);
json_t *report_json(const report *subject);
json_t *site_json(const report *subject, const process_findings *findings, const site *each);
