/* Sorts a process's stacks into sites, and judges them. */
#pragma once

#include "analysis/findings.h"
#include "analysis/suppressions.h"
#include "analysis/wrappers.h"

/* False if none of the selected chunks can be read. Suppressed traces are sites of their own. */
bool find_sites(tenure_reader *reader, const tenure_process *process, const selection *chosen,
                wrapper_filter *wrappers, const suppressions *suppressed,
                process_findings *findings);
void findings_free(process_findings *findings);
