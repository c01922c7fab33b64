/* A recording as a command has opened it. */
#pragma once

#include <stdio.h>

#include "analysis/wrappers.h"
#include "base/phrases.h"
#include "cli/view/options.h"

typedef struct view {
    const char *path;
    const view_options *options;
    tenure_reader *reader;
    tenure_symbolizer *symbolizer;
    wrapper_filter wrappers;
} view;

view view_open(const char *path, const view_options *options);
void view_close(view *source);

/* The whole of a command that takes one PATH. Frees the options. */
int run_view(view_options *options, const view_syntax *syntax, int argc, char **argv,
             int (*show)(void *context, view *source));

typedef LIST(process_weights) weighed_processes;

/* The selected processes that have that measure, in order of start. */
weighed_processes weigh_view(view *source, measure by);
void weighed_processes_free(weighed_processes *processes);

/* Whether there is something to show. Without filters, nothing live is an answer too. */
bool has_weights(const view *source, const weighed_processes *processes);

/* One line on why there is nothing of that measure to show. Returns the exit status. */
int complain_of_nothing(const view *source, measure by);

typedef string_list warning_list;

/* The chunks that could not be read so far, and what the weights lack, which may be NULL. */
warning_list warnings_of(const view *source, const weighed_processes *processes);
void add_warning(warning_list *warnings, char *text); /* once; it takes over the text */
void put_warnings(const warning_list *warnings, FILE *out);

phrase amount_phrase(measure by, double amount);

/* Such as "server (pid 7): 12 MB live at 8.1 s", without a newline. */
void put_total(const weighed_processes *processes, measure by, FILE *out);

/* A line, if there are filters. */
void put_filters(const view *source, FILE *out);
