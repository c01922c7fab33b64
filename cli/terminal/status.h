/* The exit statuses of the commands. */
#pragma once

enum {
    STATUS_OK = 0,
    STATUS_MATCHED = 1, /* --fail-on */
    STATUS_WRONG_CALL = 2,
    STATUS_NO_RESULT = 3, /* nothing could be read or matches, or the output could not be written */

    /* `run` ends as its program did, or as env(1) does. */
    STATUS_RUN_FAILED = 125,
    STATUS_CANNOT_EXECUTE = 126,
    STATUS_NOT_FOUND = 127,
};
