/* What the exports of stacks share, so that other viewers arrive at the figures of `tenure top`. */
#pragma once

#include "cli/export/formats.h"

/* Has `write` put out the weights of --by, or complains that there are none. Returns the status. */
int export_weights(export_job *job, void (*write)(const export_job *, const weighed_processes *));

typedef LIST(trace_position) exported_stack;

/* Innermost first, inlined functions included, and at least one. Free its items. A cut stack
 * counts for no caller, so it has its innermost function, and then a mark with no location. */
exported_stack stack_to_export(const export_job *job, const tenure_trace *trace);

const char *exported_name(trace_position position);

/* In bytes or nanoseconds. */
double exported_amount(const weighted_trace *entry, measure by);

/* Carries what is rounded off to the next call, since rounding each of many small estimates would
 * skew their sum. `carry` starts as 0. */
int64_t round_with_carry(double amount, double *carry);
