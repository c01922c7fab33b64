/* Keeps a copy of a recording up to date. The original belongs to the target, and the copier may be
 * root. So it follows no link there, and copies only plain files with the names of a recording. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/offline/memory.h"

/* Set the first three fields, and zero the rest. */
typedef struct mirror {
    int from, to; /* folders */
    uint64_t run_id;
    LIST(struct mirrored_process) processes;
    bool sees_running;  /* any process, at the latest update */
    bool is_incomplete; /* that could not copy all */
} mirror;

void mirror_update(mirror *self);

/* Removes all that the original holds. */
void mirror_empty_original(const mirror *self);

/* A folder in a folder, and never a link to one. */
int open_folder_in(int parent, const char *name);
