/* What `tenure locks` says. */
#pragma once

#include "analysis/waits.h"
#include "cli/view/json.h"

typedef struct lock_report {
    const view *source;
    LIST(wait_findings) processes; /* those in which locks were profiled, the longest total first */
    warning_list warnings;
} lock_report;

lock_report lock_report_open(view *source);
void lock_report_close(lock_report *subject);

void write_text_locks(const lock_report *subject);
json_t *locks_json(const lock_report *subject);
