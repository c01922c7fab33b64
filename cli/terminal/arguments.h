/* getopt_long, with one clear line for a wrong call. */
#pragma once

#include <getopt.h>
#include <stdbool.h>

enum { OPTION_END = -1, OPTION_WRONG = '?', OPTION_HELP = 'h' };

/* The entries of a table of options. */
/* clang-format off */
#define FLAG(name, option) {name, no_argument, NULL, option}
#define VALUED(name, option) {name, required_argument, NULL, option}
#define LAST_OPTIONS FLAG("help", OPTION_HELP), {0}
/* clang-format on */

/* `letters` is as for getopt, and must have ':' first, or right after a '+'. */
int next_option(int argc, char **argv, const char *letters, const struct option *options);

/* The option must be in the table. */
const char *option_name(const struct option *options, int option);

/* 0 unless the text is a process id. */
int parse_pid(const char *text);

bool is_folder(const char *path);

/* Without the spaces around it. Changes `value`. */
char *trimmed(char *value);

/* The one argument that is left after the options. NULL, with a complaint, unless there is one. */
const char *only_operand(int argc, char **argv, const char *what);

/* The same for a process id. 0, with a complaint, unless there is one. */
int only_pid(int argc, char **argv);
