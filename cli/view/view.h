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

/* The files and chunks that could not be read so far. */
size_t count_problems(const view *source);

/* Such as "server (pid 7)", or "app.jfr (a JVM)". */
void put_process_name(const tenure_process *process, FILE *out);

/* A line, if there are filters. */
void put_filters(const view *source, FILE *out);
