/* The formats of `tenure export`. Each returns the exit status, and has complained unless that is
 * 0. The caller checks `out` for errors. */
#pragma once

#include "cli/view/warnings.h"

typedef struct export_job {
    view *source;
    bool skips_wrappers;
    FILE *out;
    warning_list warnings; /* set by the format, and shown by the caller */
} export_job;

int export_pprof(export_job *job);
int export_folded(export_job *job);
int export_jfr(export_job *job);
int export_prometheus(export_job *job);
