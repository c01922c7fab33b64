/* getopt_long, with one clear line for a wrong call. */
#pragma once

#include <getopt.h>
#include <stdbool.h>

enum { OPTION_END = -1, OPTION_WRONG = '?', OPTION_HELP = 'h' };

#define HELP_OPTION \
    { "help", no_argument, NULL, OPTION_HELP }

/* `letters` is as for getopt, and must have ':' first, or right after a '+'. */
int next_option(int argc, char **argv, const char *letters, const struct option *options);

/* Without the spaces around it. Changes `value`. */
char *trimmed(char *value);

/* The one argument that is left after the options. NULL, with a complaint, unless there is one. */
const char *only_operand(int argc, char **argv, const char *what);
