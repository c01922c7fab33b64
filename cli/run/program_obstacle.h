/* What in a program's file keeps a preloaded library from recording it. */
#pragma once

#include <stdbool.h>

typedef enum recordable {
    RECORDABLE_ALL,      /* as far as its file shows */
    RECORDABLE_CHILDREN, /* it ignores the preloaded library, but hands it on */
    RECORDABLE_NOTHING,  /* preloading would be in vain, or would disturb it */
} recordable;

/* Looks at the file that the command `name` would load. Says why, unless all can be recorded. */
recordable check_program(const char *name, bool with_children);
