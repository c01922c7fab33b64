/* A command as it runs alone, against the same in both forms of `tenure run`. */
#pragma once

#include "tests/support/harness.h"

#define PROGRAMS "$ROOT/tests/real/programs/"

#define EVERY_FEATURE "--interval 32k --rotate 20ms --locks"
#define PRODUCTION "--no-report"

/* The least that a recording must show: so many processes of that name, each with samples that
 * stand for so many allocated bytes. */
typedef struct yield {
    const char *name;
    size_t processes;
    double bytes;
} yield;

/* `command` starts a program by `$RECORD PROGRAM...`, and ends with `status`. In both forms it must
 * print and end as it does alone. Returns the report of the production form. */
json_t *check_both_forms(const char *command, int status, yield least);
