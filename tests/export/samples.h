/* Recordings for the tests of export, and what `tenure top` says of them. */
#pragma once

#include "tests/support/recording.h"

/* Each adds a process to the folder "recording". */

/* Three chunks, with sampled stacks that are inlined, recursive and cut, two threads and waits. */
void record_variety(void);

/* One object of 4096 bytes and one wait. Its function, thread and type are called ODD_NAME. */
void record_odd_names(void);

#define ODD_NAME "a\"b;c\\d\033[2J\ne\xff 12"
#define ODD_NAME_AS_TEXT "a\"b;c\\d\\x1b[2J\\x0ae\uFFFD 12"

/* Each has an object of 1000 bytes times its number, from 1, and one wait. */
void record_sites(int count);

/* Options that choose a measure and a part of record_variety's recording, up to a NULL. */
extern const char *const selections[];

/* The functions that `top` lists with those options. */
json_t *top_functions(const char *options);

/* A field of one of those, in the exports' units: bytes or nanoseconds. */
double top_amount(json_t *function, const char *field, const char *options);

double top_total(const char *options);

/* Each stack's amount is rounded to a whole number. */
#define assert_agrees(value, wanted) assert_between(value, (wanted)-8, (wanted) + 8)
