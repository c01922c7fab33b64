/* The file that names the programs which ran unrecorded: a hash table of notes, keyed by the
 * program and the run, so that it stays small however many are started. An empty slot is all zero.
 */
#pragma once

#include <stdint.h>

#define ESCAPES_PREFIX ".escapes-"

enum { ESCAPE_SLOTS = 256 };

typedef struct escape_note {
    int64_t unix_ns; /* of its latest start */
    int64_t pid;     /* of the process that started it, or became it */
    uint64_t run_id;
    char cause[32];
    char program[456];
} escape_note;
