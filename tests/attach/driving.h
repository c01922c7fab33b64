/* Runs shell commands that have the functions of driving.sh, and stop at the first that fails. */
#pragma once

#include "tests/support/harness.h"

#define DRIVING "source $ROOT/tests/attach/driving.sh\n"

#define AS_NOBODY "setpriv --reuid nobody --regid nogroup --clear-groups "

static inline void skip_unless(const char *command) {
    if (run("%s", command).status != 0) {
        skip();
    }
}

/* For a process that was started with DRIVEN. */
#define ATTACH_DRIVEN                                                                           \
    "tenure attach $pid -o recording --no-report --background never --paths --seed 1 --rotate " \
    "0.4s"
