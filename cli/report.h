/* All that a report says, before it takes the shape of text or JSON. */
#pragma once

#include <stdio.h>

#include "analysis/sites.h"
#include "cli/naming.h"

/* How a program ended, as only `tenure run` can know. */
typedef struct observed_end {
    int pid; /* 0 if nothing was observed */
    int wait_status;
    int64_t unix_ns;
} observed_end;

typedef struct report_options {
    naming_options naming;
    suppressions suppressed;
    int64_t started_after_unix_ns; /* leaves out older processes */
    observed_end observed;
    bool lists_all;
} report_options;

typedef struct report {
    const char *path;
    const report_options *options;
    tenure_reader *reader;
    tenure_symbolizer *symbolizer;
    LIST(process_findings) processes;
    LIST(char *) warnings;
} report;

void report_options_free(report_options *options);

/* Close the report even if it has no process. */
void report_open(report *result, const char *path, const report_options *options);
void report_close(report *subject);

/* Adds a warning for each thing that makes the report less than whole. */
void add_warnings(report *subject);

void write_text_report(const report *subject, FILE *out);
void write_json_report(const report *subject, FILE *out);
