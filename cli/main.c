#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <tenure.h>

#include "cli/commands.h"
#include "cli/terminal/terminal.h"

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"run", run_command, "record a program, and report on it when it ends"},
    {"attach", attach_command, "the same for a process that is running already"},
    {"detach", detach_command, "stop recording a process, which runs on"},
    {"report", report_command, "say what is growing in a recording"},
    {"watch", watch_command, "the same, again and again while the program runs"},
    {"top", top_command, "list functions by their share of the memory, or of the waiting"},
    {"diff", diff_command, "say what has changed between two recordings, or two moments"},
    {"usage", usage_command, "chart time and memory over the run"},
    {"locks", locks_command, "say which code waits for locks"},
    {"export", export_command, "write a recording for pprof, flame graphs, JFR or Prometheus"},
    {"print", print_command, "show a recording's chunks and events as they are"},
    {"dump", dump_command, "have a recorded process write a chunk now"},
};

enum { COMMAND_COUNT = sizeof commands / sizeof *commands };

static void print_help(FILE *out) {
    fputs("Usage: tenure COMMAND [ARGUMENT...]\n\n"
          "Finds the code whose memory is growing. Try: tenure run -- ./your-program\n\n",
          out);
    for (int i = 0; i < COMMAND_COUNT; i++) {
        fprintf(out, "  %-8s%s\n", commands[i].name, commands[i].summary);
    }
    fputs("\n'tenure COMMAND --help' lists a command's options, 'tenure --version' the version.\n",
          out);
}

static int dispatch(int argc, char **argv) {
    if (argc < 2) {
        print_help(stderr);
        return STATUS_WRONG_CALL;
    }
    const char *name = argv[1];
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        if (argc > 2) {
            return dispatch(3, (char *[]){argv[0], argv[2], "--help", NULL});
        }
        print_help(stdout);
        return STATUS_OK;
    }
    if (strcmp(name, "--version") == 0) {
        printf("tenure %d.%d.%d\n", TENURE_VERSION_MAJOR, TENURE_VERSION_MINOR,
               TENURE_VERSION_PATCH);
        return STATUS_OK;
    }
    for (int i = 0; i < COMMAND_COUNT; i++) {
        if (strcmp(name, commands[i].name) == 0) {
            return commands[i].run(argc - 1, argv + 1);
        }
    }
    complain("there is no command '%s'; 'tenure --help' lists them", name);
    return STATUS_WRONG_CALL;
}

int main(int argc, char **argv) {
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        complain("cannot write the output: %s", strerror(errno));
        return STATUS_NO_RESULT;
    }
    return status;
}
