#include "cli/run/program_path.h"

#include <paths.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/offline/memory.h"

/* The kernel's limits. */
enum { LONGEST_FIRST_LINE = 256, MAX_NESTED_SCRIPTS = 5 };

static char *copy_if_executable(const char *path) {
    struct stat status;
    bool is_file = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    return is_file && eaccess(path, X_OK) == 0 ? copy_string(path) : NULL;
}

static char *search_path(const char *name) {
    const char *variable = getenv("PATH");
    char *folders = copy_string(variable ? variable : _PATH_DEFPATH);
    char *found = NULL;
    for (char *rest = folders; rest && !found;) {
        const char *folder = strsep(&rest, ":");
        char *path = format_string("%s/%s", *folder ? folder : ".", name);
        found = copy_if_executable(path);
        free(path);
    }
    free(folders);
    return found;
}

/* False unless the file is a script. */
static bool read_interpreter(const char *path, char interpreter[LONGEST_FIRST_LINE]) {
    FILE *file = fopen(path, "re");
    if (!file) {
        return false;
    }
    char line[LONGEST_FIRST_LINE];
    bool is_script = fgets(line, sizeof line, file) && sscanf(line, "#!%s", interpreter) == 1;
    fclose(file);
    return is_script;
}

char *program_path(const char *name) {
    char *path = strchr(name, '/') ? copy_if_executable(name) : search_path(name);
    char interpreter[LONGEST_FIRST_LINE];
    for (int scripts = 0; path && read_interpreter(path, interpreter); scripts++) {
        free(path);
        path = scripts < MAX_NESTED_SCRIPTS ? copy_if_executable(interpreter) : NULL;
    }
    return path;
}
