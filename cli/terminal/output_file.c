#include "cli/terminal/output_file.h"

#include <errno.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/offline/memory.h"
#include "cli/terminal/terminal.h"

bool is_same_file(const char *first, const char *second) {
    struct stat a;
    struct stat b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

bool is_standard_output(const char *name) {
    return strcmp(name, "-") == 0 || strcmp(name, "/dev/stdout") == 0;
}

static const char *volatile unfinished;

static void remove_unfinished(int number) {
    if (unfinished) {
        unlink(unfinished);
    }
    signal(number, SIG_DFL);
    raise(number);
}

/* A timer whose exports time out would otherwise fill the folder. */
static void remove_on_signals(const char *path) {
    static const int numbers[] = {SIGHUP, SIGINT, SIGTERM};
    unfinished = path;
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        if (signal(numbers[i], remove_unfinished) == SIG_IGN) {
            signal(numbers[i], SIG_IGN);
        }
    }
    signal(SIGXFSZ, SIG_IGN); /* the write fails instead */
}

static mode_t usual_mode(void) {
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

/* Beside the target, for the rename, and without its suffix, by which collectors pick files. */
static FILE *open_temporary(output_file *file, mode_t mode) {
    char *linked = realpath(file->name, NULL);
    file->target = linked ? linked : copy_string(file->name);
    int folder_size = (int)(basename(file->target) - file->target);
    file->temporary = format_string("%.*s.tenure-export-XXXXXX", folder_size, file->target);
    int descriptor = mkstemp(file->temporary);
    if (descriptor < 0) {
        return NULL;
    }
    remove_on_signals(file->temporary);
    fchmod(descriptor, mode); /* some file systems have no modes */
    return fdopen(descriptor, "w");
}

static void complain_of_writing(const output_file *file) {
    complain("cannot write %s: %s", file->name, strerror(errno));
}

static void free_names(output_file *file) {
    unfinished = NULL;
    free(file->target);
    free(file->temporary);
}

bool output_file_open_path(output_file *file, const char *name, bool is_world_readable) {
    *file = (output_file){.name = name};
    struct stat old;
    bool exists = stat(name, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        file->out = fopen(name, "w");
    } else {
        file->out = open_temporary(file, is_world_readable ? 0644
                                         : exists          ? old.st_mode & 0777
                                                           : usual_mode());
    }
    if (!file->out) {
        complain_of_writing(file);
        free_names(file);
    }
    return file->out != NULL;
}

bool output_file_open(output_file *file, const char *name, bool is_world_readable) {
    *file = (output_file){.name = name, .out = stdout};
    return is_standard_output(name) || output_file_open_path(file, name, is_world_readable);
}

static bool put_in_place(const output_file *file) {
    return fflush(file->out) == 0 && !ferror(file->out) &&
           (!file->temporary ||
            (fsync(fileno(file->out)) == 0 && rename(file->temporary, file->target) == 0));
}

bool output_file_close(output_file *file, bool is_whole) {
    if (file->out == stdout) {
        fflush(stdout); /* or a warning could land inside a line; main checks for errors */
        return true;
    }
    bool has_failed = is_whole && !put_in_place(file);
    if (has_failed) {
        complain_of_writing(file);
    }
    if (file->temporary && (has_failed || !is_whole)) {
        unlink(file->temporary);
    }
    fclose(file->out);
    free_names(file);
    return !has_failed;
}
