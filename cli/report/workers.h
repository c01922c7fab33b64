/* The processes of one program that ran side by side, which a report shows together. */
#pragma once

#include "cli/report/report.h"

/* In the report's ranking. */
typedef LIST(const process_findings *) process_group;

/* `first`, and the processes of its program whose lives overlap with its own, or with theirs. So a
 * service that was started again is not in the group of its predecessor. Free the items. */
process_group workers_beside(const report *subject, const process_findings *first);

/* How they ended, to follow their command; and what they come to. Free both. */
char *workers_ending(const process_group *workers);
char *workers_conclusion(const process_group *workers);

void put_workers_heading(const process_group *workers, FILE *out);
