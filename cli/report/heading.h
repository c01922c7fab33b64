/* What stands above a process's sites: how it ended, where its memory is, and what that comes to.
 */
#pragma once

#include "cli/report/report.h"
#include "cli/terminal/terminal.h"

typedef struct paragraph {
    char *text; /* has names from the recording */
    text_style style;
} paragraph;

typedef struct heading {
    char *ending; /* what follows the process's name, with the space or colon before it */
    char *memory; /* NULL for a JVM */
    LIST(paragraph) remarks;
} heading;

heading heading_of(const report *subject, const process_findings *findings);
void heading_free(heading *words);

void put_heading(const report *subject, const process_findings *findings, FILE *out);
