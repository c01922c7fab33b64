/* --fail-on and the options that go with it, for `report` and `run`. */
#pragma once

#include "cli/report/report.h"
#include "cli/terminal/arguments.h"

enum { FAIL_ON = 512, MIN_SIZE, SUPPRESSIONS };
enum { MAX_NAMED_BY_GATE = 10 };

#define GATE_OPTIONS \
    VALUED("fail-on", FAIL_ON), VALUED("min-size", MIN_SIZE), VALUED("suppressions", SUPPRESSIONS)

#define GATE_HELP                                                                             \
    "  --fail-on WHAT        exit with status 1 if a site is growing or lost, or a process\n" \
    "                        is unchecked; any of the three, as in lost,unchecked\n"          \
    "  --min-size SIZE       the least that a site must have, or have lost, to count (1)\n"   \
    "  --suppressions FILE   sites that do not count, as lines of leak:PATTERN\n"

/* All zero passes everything. */
typedef struct gate {
    bool fails_on_growing, fails_on_lost, fails_on_unchecked;
    double least_bytes;
} gate;

/* Ignores other options. False, with a complaint, for a wrong value. */
bool gate_take_option(gate *limits, report_options *options, int option, char *value);

bool gate_is_set(const gate *limits);

/* From the least to the most. */
typedef enum gate_outcome {
    GATE_PASSES,
    GATE_FAILS_IF_LARGE, /* beside the other processes, since it could not be checked */
    GATE_FAILS_UNCHECKED,
    GATE_MATCHES,
} gate_outcome;

/* For one process of the report. It says nothing. */
gate_outcome gate_outcome_of(const gate *limits, const report *subject,
                             const process_findings *findings);

/* Says on standard error which sites fail, and what could not be checked. */
bool gate_fails(const gate *limits, const report *subject);
