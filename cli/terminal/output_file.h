/* An output file that its readers see either whole or as it was. A pipe or a device cannot be
 * replaced, and is written to directly. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

typedef struct output_file {
    FILE *out;
    const char *name;
    char *target, *temporary; /* NULL if it is written to directly */
} output_file;

bool is_same_file(const char *first, const char *second);
bool is_standard_output(const char *name);

/* These return false, with a complaint, if the file cannot be written. */
bool output_file_open(output_file *file, const char *name, bool is_world_readable);

/* Takes "-" as a file's name like any other. */
bool output_file_open_path(output_file *file, const char *name, bool is_world_readable);

bool output_file_close(output_file *file, bool is_whole);
