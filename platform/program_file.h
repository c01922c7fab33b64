/* What exec would make of a file, and whether a library can be preloaded into that. Safe after
 * vfork and in a signal handler: nothing allocates or needs much stack. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "platform/escape_cause.h"

enum { LONGEST_FIRST_LINE = 256 }; /* of a script, as the kernel has it */

typedef struct file_identity {
    uint64_t device, inode; /* both 0 if unknown */
} file_identity;

typedef struct program_file {
    bool can_run; /* else the rest is zero */
    escape_cause obstacle;
    file_identity loader;
    char interpreter[LONGEST_FIRST_LINE]; /* which the above are about; empty but for a script */
} program_file;

void program_examine(const char *path, program_file *found);

/* Finds a command as execvp does. `path` needs as many bytes as the first of these returns. */
size_t program_path_size(const char *name);
bool program_find(const char *name, char *path);

file_identity program_own_loader(void);
