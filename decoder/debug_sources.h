/* Where files are found by build id alone: the user's folders, and debuginfod's servers. */
#pragma once

#include <stdbool.h>

#include "base/offline/dictionary.h"
#include "base/offline/memory.h"

/* Fill the first field, and zero the rest. */
typedef struct debug_sources {
    string_list folders;
    bool is_indexed;
    dictionary paths_by_build_id;
    owned_memory owned;
    struct debuginfod *debuginfod; /* NULL until it is asked */
} debug_sources;

typedef struct found_path {
    const char *path;
    const struct found_path *next;
} found_path;

/* The files that have this id, under any name and at any depth. NULL if there is none. */
const found_path *find_in_folders(debug_sources *sources, const char *id);

/* Returns the path of the downloaded debug file, which lasts as long as `sources`. Or NULL, with
 * the cause in `failure` if $DEBUGINFOD_URLS names a server. */
const char *find_on_servers(debug_sources *sources, const char *id, const char **failure);

void debug_sources_free(debug_sources *sources);
