/* What the reader of any view must know to judge it. */
#pragma once

#include "cli/view/weighing.h"

typedef string_list warning_list;

/* The chunks that could not be read so far, and what the weights lack, which may be NULL. */
warning_list warnings_of(view *source, const weighed_processes *processes);

void add_warning(warning_list *warnings, char *text); /* once; it takes over the text */

/* Such as "server (pid 7): 12 chunks could not be written". Nothing if the count is 0. */
void warn_of_count(warning_list *warnings, const tenure_process *process, uint64_t count,
                   const char *noun, const char *what);
void warn_of_dropped_samples(warning_list *warnings, const tenure_chunk_info *info);

/* If the position has no line, says why, once for each module. */
void warn_of_missing_line(warning_list *warnings, const view *source, trace_position position);

void put_warnings(const warning_list *warnings, FILE *out);
