/* Why a program runs without being recorded. */
#pragma once

typedef enum escape_cause {
    ESCAPE_NONE,
    ESCAPE_STATIC,
    ESCAPE_SET_UID,
    ESCAPE_SET_GID,
    ESCAPE_CAPABILITIES,
    ESCAPE_EFFECTIVE_ID,
    ESCAPE_OTHER_PROCESSOR,
    ESCAPE_MUSL,
    ESCAPE_SANITIZER,
    ESCAPE_UNKNOWN_LOADER,
    ESCAPE_NO_LIBRARY,
    ESCAPE_CHANGED_ROOT,
    ESCAPE_SHELL,
    ESCAPE_LARGE_ENVIRONMENT,
    ESCAPE_CAUSES
} escape_cause;

typedef struct escape_wording {
    const char *name;   /* in a recording and in JSON */
    const char *clause; /* follows the program's name */
} escape_wording;

extern const escape_wording escape_wordings[ESCAPE_CAUSES];

/* By the cause's name. One that this release does not know is returned as it is. */
const char *escape_clause(const char *name);
