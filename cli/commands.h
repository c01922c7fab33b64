/* Each command gets the arguments from its own name on, and returns the exit status. */
#pragma once

#include "cli/terminal/status.h"

int run_command(int argc, char **argv);
int attach_command(int argc, char **argv);
int detach_command(int argc, char **argv);
int report_command(int argc, char **argv);
int print_command(int argc, char **argv);
int top_command(int argc, char **argv);
int diff_command(int argc, char **argv);
int export_command(int argc, char **argv);
int watch_command(int argc, char **argv);
int usage_command(int argc, char **argv);
int locks_command(int argc, char **argv);
int dump_command(int argc, char **argv);
