/* The options that say how stacks get their names and their sites. */
#pragma once

#include "analysis/wrappers.h"
#include "base/offline/memory.h"

#define NAMING_HELP                                                                          \
    "  --skip PATTERN        take the functions that match, such as 'pool_*', as wrappers\n" \
    "  --debug-dir DIR       look for debug files in DIR too\n"

enum { SKIP = 768, DEBUG_DIR };

#define NAMING_OPTIONS                                  \
    {"skip", required_argument, NULL, SKIP}, {          \
        "debug-dir", required_argument, NULL, DEBUG_DIR \
    }

typedef LIST(const char *) word_list; /* ends in NULL, or is empty */

typedef struct naming_options {
    word_list skipped, debug_folders;
} naming_options;

/* Passes over other options. False, with a complaint, for a wrong value. */
bool naming_take_option(naming_options *options, int option, const char *value);
void naming_free(naming_options *options);
