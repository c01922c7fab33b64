/* Each command gets the arguments from its own name on, and returns the exit status. */
#pragma once

enum {
    STATUS_OK = 0,
    STATUS_MATCHED = 1, /* --fail-on */
    STATUS_WRONG_CALL = 2,
    STATUS_NOTHING_READ = 3,

    /* `run` ends as its program did, or as env(1) does. */
    STATUS_RUN_FAILED = 125,
    STATUS_CANNOT_EXECUTE = 126,
    STATUS_NOT_FOUND = 127,
};

int run_command(int argc, char **argv);
int report_command(int argc, char **argv);
int print_command(int argc, char **argv);
int top_command(int argc, char **argv);
int diff_command(int argc, char **argv);
int export_command(int argc, char **argv);
int watch_command(int argc, char **argv);
int usage_command(int argc, char **argv);
int locks_command(int argc, char **argv);
int dump_command(int argc, char **argv);
