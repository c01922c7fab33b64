/* What the commands that read a recording share. */
#pragma once

#include <stdio.h>
#include <tenure_reader.h>

#define PATH_HELP                                                                             \
    "PATH is a recording's folder, one process's folder in it, one chunk, or chunks joined\n" \
    "by cat.\n"

/* A line for each. */
void put_problems(const tenure_reader *reader, FILE *out);

/* The one line for a reader that has found nothing, but a problem or more. */
void complain_of_nothing_read(const tenure_reader *reader);
