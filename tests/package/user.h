/* What a user does with tenure, however it was installed. */
#pragma once

#include "tests/support/harness.h"

/* That the command at this path finds a leak, its stack and its holder, for a user without root. */
void assert_finds_a_leak(const char *tenure);

/* That this build of examples/pool.c records its leak. */
void assert_pool_records(const char *program);

/* Writes the file that docs/install.md shows under that name. */
void copy_from_manual(const char *name);

/* Inside a test, Bazel keeps its files in TEST_TMPDIR. */
#define IN_SCRATCH "export TEST_TMPDIR=$PWD/cache HOME=$PWD; "

/* A repository in origin/, of the source as it is now, committed or not. */
void publish_source(void);
void clone_source(void); /* the same, and a clone of it in clone/ */
