/* The sites of a process, or of several workers, as a report lists them. */
#pragma once

#include "cli/report/workers.h"

/* A site, or those of one function in several processes. The largest then stands for them. */
typedef struct row {
    const process_findings *findings;
    const site *site;
    const sized_estimate *size; /* NULL for the peak */
    double own_bytes;

    size_t processes;
    double bytes, margin, rate;
    reach_kind reach;
} row;

typedef LIST(row) row_list;

typedef bool (*site_test)(const process_findings *findings, const site *each);
typedef const sized_estimate *(*site_measure)(const site *each); /* NULL for the peak */

bool grows(const process_findings *findings, const site *each);

/* By rate if the test is `grows`, and else by size. Free the items. */
row_list rows_of(const process_group *group, site_test lists, site_measure size_of);
