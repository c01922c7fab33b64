/* The options that the commands which read a recording share. Each lists those that it takes. */
#pragma once

#include "analysis/weights.h"
#include "cli/terminal/arguments.h"

enum {
    JSON = 768,
    ALL,
    BY,
    SINCE,
    UNTIL,
    AT,
    PID,
    THREAD,
    HEAP,
    TYPE,
    MIN_AGE,
    SKIP,
    DEBUG_DIR,
    INTERPRETER_FRAMES
};

/* clang-format off */
#define RANGE_OPTIONS VALUED("since", SINCE), VALUED("until", UNTIL), VALUED("at", AT), VALUED("pid", PID)
#define FILTER_OPTIONS RANGE_OPTIONS, VALUED("thread", THREAD), VALUED("heap", HEAP), \
                       VALUED("type", TYPE), VALUED("min-age", MIN_AGE)
#define NAMING_OPTIONS VALUED("skip", SKIP), VALUED("debug-dir", DEBUG_DIR), \
                       FLAG("interpreter-frames", INTERPRETER_FRAMES)

#define PATH_HELP \
    "PATH is a recording's folder, one process's folder in it, one chunk, or chunks joined\n" \
    "by cat.\n"
#define BY_HELP \
    "  --by WHAT             live or allocated bytes, or wait for the time lost to locks (live)\n"
#define RANGE_HELP \
    "  --since, --until TIME after the start (90s), before the end (-5min), or by the clock\n" \
    "                        (19:30, or 2026-12-25 19:30:05)\n" \
    "  --at TIME|peak        as at the nearest checkpoint\n" \
    "  --pid PID             only that process\n"
#define FILTER_HELP RANGE_HELP \
    "  --thread NAME|ID      only that thread's part; names can be patterns, such as 'worker-*'\n" \
    "  --heap, --type NAME   only that heap, or that type of object or lock\n" \
    "  --min-age TIME        only live objects that are at least that old\n"
#define NAMING_HELP \
    "  --skip PATTERN        take the functions that match, such as 'pool_*', as wrappers\n" \
    "  --debug-dir DIR       look for debug files anywhere under DIR too\n" \
    "  --interpreter-frames  keep CPython's own frames among the script's\n"
#define STATUS_HELP \
    "Exit status: 0; 2 for a wrong call; 3 if nothing could be read, or nothing matches.\n"
/* clang-format on */

typedef LIST(const char *) word_list; /* ends in NULL, or is empty */

/* All zero is the default. */
typedef struct view_options {
    bool wants_json, lists_all, keeps_interpreter_frames;
    measure by;
    selection chosen;
    char *filters; /* as they were typed; NULL if there is none */
    word_list skipped, debug_folders;
    uint64_t run_id;     /* unless 0, other runs are left out */
    bool hides_progress; /* since a program is using the terminal */
} view_options;

typedef struct view_syntax {
    const char *help;
    const struct option *options;
    const char *letters; /* as for getopt, without 'h'; or NULL */

    /* Gets the command's own options. False, with a complaint, for a wrong value. May be NULL. */
    bool (*take_option)(void *context, int option, char *value);
    void *context;
} view_syntax;

enum { GO_ON = -1 };

/* Returns GO_ON, with the operands from optind on, or else the exit status. */
int view_options_parse(view_options *options, const view_syntax *syntax, int argc, char **argv);
void view_options_free(view_options *options);
