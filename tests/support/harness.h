/* What the tests share: cmocka, a scratch folder, and running commands as a user would. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <jansson.h>
#include <stdbool.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Runs in a new, empty folder. $ROOT names the project's files and $TENURE the command. */
#define TEST(name) cmocka_unit_test_setup_teardown(name, enter_scratch_folder, leave_scratch_folder)

int enter_scratch_folder(void **state);
int leave_scratch_folder(void **state);

/* Put these before a command whose growth is judged. It then runs on driven_clock.c, and without
 * the background thread, which waits in real time. The second is for a program that never sleeps.
 * REAL_CLOCK in the environment turns both off. */
#define DRIVEN "env $DRIVEN_CLOCK "
#define DRIVEN_BY_WORK(microseconds) DRIVEN "DRIVEN_CLOCK_READING_US=" #microseconds " "

/* All that the functions below return lasts until the end of the test. */
__attribute__((format(printf, 1, 2))) const char *text(const char *format, ...);
const char *project_file(const char *path);

typedef struct outcome {
    int status; /* 128 more than the signal's number, if one ended the command */
    const char *out, *err;
} outcome;

/* A shell command. */
__attribute__((format(printf, 1, 2))) outcome run(const char *format, ...);

/* The same, which must succeed. Returns its standard output. */
__attribute__((format(printf, 1, 2))) const char *output_of(const char *format, ...);

json_t *parse_json(const char *source);
json_t *report_on(const char *arguments);
json_t *process_in(json_t *report, size_t index);
json_t *only_process_in(const char *arguments);

/* The first of that name. The first fails the test where the second returns NULL. */
json_t *site_in(json_t *process, const char *name);
json_t *site_or_null(json_t *process, const char *name);

json_t *item_of(json_t *object, const char *array, size_t index);
size_t size_of(json_t *object, const char *array);
double number_of(json_t *object, const char *name);
const char *string_of(json_t *object, const char *name);
bool flag_of(json_t *object, const char *name);

/* That of the sites in its heap `leak` alone grows, and has `bytes` within a quarter; that
 * cache_page is bigger and steady; and that next to nothing of format_reply's garbage is live. */
void assert_only_leak(json_t *process, const char *leak, double bytes);

/* By a root of that kind, and of that name unless it is NULL. */
void assert_held(json_t *site, const char *kind, const char *name);

/* Copies the installed files there, and points pkg-config at them. */
void install_in(const char *folder);

size_t count_of(const char *whole, const char *part);

#define assert_contains(whole, part) check_contains(whole, part, true, __FILE__, __LINE__)
#define assert_lacks(whole, part) check_contains(whole, part, false, __FILE__, __LINE__)
#define assert_between(value, low, high) check_between(value, low, high, #value, __FILE__, __LINE__)
#define assert_near(value, wanted, share) \
    assert_between(value, (wanted) * (1 - (share)), (wanted) * (1 + (share)))

/* That the command gave that status and one line on standard error, with `cause` in it. */
#define assert_refused(result, status, cause) \
    check_refused(result, status, cause, __FILE__, __LINE__)

void check_contains(const char *whole, const char *part, bool wanted, const char *file, int line);
void check_between(double value, double low, double high, const char *what, const char *file,
                   int line);
void check_refused(outcome result, int status, const char *cause, const char *file, int line);
