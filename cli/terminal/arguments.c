#include "cli/terminal/arguments.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/terminal/terminal.h"

int next_option(int argc, char **argv, const char *letters, const struct option *options) {
    opterr = 0;
    int option = getopt_long(argc, argv, letters, options, NULL);
    const char *word = argv[optind - 1];
    if (option == ':') {
        complain("%s needs a value; see 'tenure %s --help'", word, argv[0]);
        return OPTION_WRONG;
    }
    if (option == OPTION_WRONG && optopt && strncmp(word, "--", 2) != 0) {
        complain("%s has no option -%c; see 'tenure %s --help'", argv[0], optopt, argv[0]);
    } else if (option == OPTION_WRONG) {
        complain("%s has no option %s; see 'tenure %s --help'", argv[0], word, argv[0]);
    }
    return option;
}

const char *option_name(const struct option *options, int option) {
    while (options->val != option) {
        options++;
    }
    return options->name;
}

int parse_pid(const char *text) {
    char *end = NULL;
    long pid = strtol(text, &end, 10);
    return pid > 0 && pid <= INT_MAX && end[strspn(end, " \t\r\n")] == '\0' ? (int)pid : 0;
}

const char *only_operand(int argc, char **argv, const char *what) {
    if (optind == argc) {
        complain("%s needs a %s; see 'tenure %s --help'", argv[0], what, argv[0]);
    } else if (optind + 1 < argc) {
        complain("%s takes one %s, so '%s' is one too many", argv[0], what, argv[optind + 1]);
    }
    return optind + 1 == argc ? argv[optind] : NULL;
}

int only_pid(int argc, char **argv) {
    const char *text = only_operand(argc, argv, "PID");
    int pid = text ? parse_pid(text) : 0;
    if (text && !pid) {
        complain("'%s' is not a process id", text);
    }
    return pid;
}

char *trimmed(char *value) {
    for (size_t end = strlen(value); end > 0 && isspace((unsigned char)value[end - 1]);) {
        value[--end] = '\0';
    }
    return value + strspn(value, " \t\r\n");
}

bool is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}
