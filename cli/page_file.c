#include "cli/page_file.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/page/template.h"
#include "cli/page_data.h"
#include "cli/terminal.h"

/* Closes `out`. */
static bool put_page(const char *data, FILE *out) {
    const char *place = strstr(page_template, PAGE_DATA_MARK);
    fwrite(page_template, 1, (size_t)(place - page_template), out);
    fputs(data, out);
    fputs(place + strlen(PAGE_DATA_MARK), out);
    bool is_whole = !ferror(out);
    return fclose(out) == 0 && is_whole;
}

static mode_t mode_for_new_files(void) {
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static bool replace_file(const char *path, mode_t mode, const char *data) {
    char *partial = format_string("%s.XXXXXX", path);
    int descriptor = mkstemp(partial);
    FILE *out = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    bool is_done =
        out && put_page(data, out) && chmod(partial, mode) == 0 && rename(partial, path) == 0;
    int cause = errno;
    if (!is_done && descriptor >= 0) {
        unlink(partial);
    }
    free(partial);
    errno = cause;
    return is_done;
}

/* A pipe or a device is written to, and a link is followed: neither is replaced. */
static bool save(const char *path, const char *data) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return replace_file(path, mode_for_new_files(), data);
    }
    if (!S_ISREG(status.st_mode)) {
        FILE *out = fopen(path, "w");
        return out && put_page(data, out);
    }
    char *target = realpath(path, NULL);
    bool is_done = target && replace_file(target, status.st_mode & 0777, data);
    free(target);
    return is_done;
}

bool write_page(const report *subject, const char *path, bool has_source) {
    show_progress("Making the page");
    char *data = page_data(subject, has_source);
    show_progress(NULL);
    bool is_done = save(path, data);
    if (!is_done) {
        complain("cannot write %s: %s", path, strerror(errno));
    }
    free(data);
    return is_done;
}
