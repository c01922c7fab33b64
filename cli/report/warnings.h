/* What the reader of a report must know to judge it: what is missing, and why. */
#pragma once

#include "cli/report/report.h"

/* Of the files that no process of the report comes from. */
warning_list warnings_of_recording(const report *subject);

/* These name the process. */
void warn_of_process(warning_list *warnings, const view *source, const process_findings *findings);

/* These name the modules of its sites that matter. */
void warn_of_symbols(warning_list *warnings, const report *subject,
                     const process_findings *findings);
