/* The flags that `run` and `attach` hand on to the recorder, whose settings have the same names. */
#pragma once

#include "base/offline/memory.h"
#include "cli/terminal/arguments.h"
#include "options/settings.h"

enum { OUTPUT = 'o', NO_REPORT = 256, FIRST_OWN_OPTION };
enum {
    BUDGET = 384,
    INTERVAL,
    ROTATE,
    MAX_DISK,
    MAX_MEMORY,
    BACKGROUND,
    SEED,
    SEARCH_DEADLINE,
    PATHS,
    NO_PATHS,
    NO_CHILDREN,
    NO_PYTHON,
    LOCKS,
    LONG_WAIT
};

/* clang-format off */
#define RECORDER_OPTIONS \
    VALUED("budget", BUDGET), VALUED("interval", INTERVAL), VALUED("rotate", ROTATE), \
    VALUED("max-disk", MAX_DISK), VALUED("max-memory", MAX_MEMORY), \
    VALUED("background", BACKGROUND), VALUED("seed", SEED), \
    VALUED("search-deadline", SEARCH_DEADLINE), FLAG("paths", PATHS), FLAG("no-paths", NO_PATHS), \
    FLAG("no-children", NO_CHILDREN), FLAG("no-python", NO_PYTHON), FLAG("locks", LOCKS), \
    VALUED("long-wait", LONG_WAIT), VALUED("output", OUTPUT), FLAG("no-report", NO_REPORT)

#define SAMPLING_HELP \
    "  --budget PERCENT      of one core, for recording (5; with --no-report, 0.5)\n" \
    "  --interval SIZE|auto  mean bytes between samples; 1 takes all (auto: follow the budget)\n" \
    "  --rotate TIME|auto    between checkpoints (auto: a twentieth of the age, usually 10s at most)\n" \
    "  --max-disk SIZE       for the recording; old chunks are pruned (64M)\n" \
    "  --max-memory SIZE     for the recorder, in each process (32M)\n"
#define SCOPE_HELP \
    "  --locks               measure waits for mutexes and read-write locks, for 'tenure locks'\n" \
    "  --long-wait TIME      from which a wait is also kept as an event of its own (1ms)\n" \
    "  --no-children         record that one process, across its execs\n" \
    "  --no-python           leave CPython's objects and frames out\n"
/* clang-format on */

typedef struct recorder_flags {
    const char *inherited; /* the user's TENURE_OPTIONS */
    string_list entries;   /* from the flags */
    settings checked;      /* its directory is empty until one is named */
    bool reports;
} recorder_flags;

/* These two complain if they return false. The second ignores other options. */
bool recorder_flags_begin(recorder_flags *flags);
bool recorder_flags_take(recorder_flags *flags, const struct option *options, int option,
                         char *value);

/* In the form of TENURE_OPTIONS. `report_defaults` ends in a comma, or is empty. Free the result.
 */
char *recorder_flags_list(const recorder_flags *flags, const char *report_defaults,
                          const char *folder);
