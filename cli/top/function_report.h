/* What `tenure top` says. */
#pragma once

#include "analysis/profile.h"
#include "cli/view/json.h"

typedef struct thread_profile {
    const char *name; /* NULL for what no known thread has */
    profile sums;
} thread_profile;

typedef struct function_report {
    view *source;
    measure by;
    bool skips_wrappers, lists_threads;
    const char *function; /* a pattern for those to look at closely, or NULL */

    weighed_processes processes;
    profile whole;
    LIST(thread_profile) threads; /* the heaviest first */
    warning_list warnings;
} function_report;

/* Set the first five fields, and zero the rest. */
void function_report_open(function_report *subject);
void function_report_close(function_report *subject);

bool is_looked_at(const function_report *subject, const profile_function *function);

void write_text_functions(const function_report *subject);
json_t *functions_json(const function_report *subject);

static inline double percent_of(double part, double total) {
    return total > 0 ? 100 * part / total : 0;
}
