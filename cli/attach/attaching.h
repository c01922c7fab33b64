/* Begins the recording of a running process. */
#pragma once

#include "cli/attach/target.h"
#include "cli/run/recorder_flags.h"

typedef struct attachment {
    uint64_t run_id;
    char folder[OS_PATH_MAX]; /* absolute */
    double pause_s;           /* for which one of its threads was kept from its work */
    bool is_relayed;
} attachment;

/* Set the first two fields. Returns NULL, or else the cause, to be freed. */
char *attach_to(target *self, const recorder_flags *flags, attachment *made);
