#include "cli/page/source.h"

#include <ctype.h>
#include <math.h>
#include <sys/stat.h>

#include "base/offline/text.h"
#include "cli/page/parts.h"
#include "platform/text_file.h"

enum { LINES_AROUND = 3, LARGEST_SOURCE = 16 << 20 };

typedef struct wanted_source {
    unsigned line;
    double built_by_s; /* Unix time */
    char *mention;     /* what the file must have by that line, or NULL */
} wanted_source;

static double modified_s(const struct stat *status) {
    return (double)status->st_mtim.tv_sec + (double)status->st_mtim.tv_nsec / 1e9;
}

/* The file at the module's path may be a later build, but the process ran this one. */
static double latest_time_of_build(const tenure_process *process, const tenure_module *module) {
    struct stat status;
    double started_s = (double)process->start_unix_ns / 1e9;
    return stat(module->path, &status) == 0 ? fmin(started_s, modified_s(&status)) : started_s;
}

/* Of "cache::table<int>::insert", that is "insert". */
static char *bare_name(const char *function) {
    const char *name = function;
    int depth = 0;
    for (const char *at = function; *at; at++) {
        depth += (strchr("<({[", *at) != NULL) - (strchr(">)}]", *at) != NULL);
        name = depth == 0 && *at == ':' && (isalpha((unsigned char)at[1]) || at[1] == '_') ? at + 1
                                                                                           : name;
    }
    return format_string("%.*s", (int)strcspn(name, "<({[ "), name);
}

static FILE *open_source(const char *path, const wanted_source *wanted) {
    struct stat status;
    bool could_be_it = stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
                       status.st_size <= LARGEST_SOURCE &&
                       modified_s(&status) <= wanted->built_by_s;
    return could_be_it ? fopen(path, "re") : NULL;
}

static json_t *line_json(char *line) {
    size_t tabs = strspn(line, "\t");
    for (char *tab = line; (tab = strchr(tab, '\t'));) {
        *tab = ' ';
    }
    char *indented = format_string("%*s%s", (int)(3 * tabs), "", line);
    json_t *shown = shown_text(indented);
    free(indented);
    return shown;
}

static json_t *excerpt_from(const char *path, const wanted_source *wanted) {
    FILE *file = open_source(path, wanted);
    if (!file) {
        return NULL;
    }
    unsigned first = wanted->line > LINES_AROUND ? wanted->line - LINES_AROUND : 1;
    json_t *lines = json_array();
    bool has_mention = !wanted->mention;
    unsigned read = 0;
    for (char *line; read < wanted->line + LINES_AROUND && (line = read_line(file)); free(line)) {
        has_mention = has_mention || (read < wanted->line && strstr(line, wanted->mention));
        if (++read >= first) {
            json_array_append_new(lines, line_json(line));
        }
    }
    fclose(file);
    if (read < wanted->line || !has_mention) {
        json_decref(lines);
        return NULL;
    }
    return json_pack("{s:I, s:o}", "first_line", (json_int_t)first, "lines", lines);
}

/* Where the compiler ran is not known. It is often a folder above the module, or the current one.
 */
static json_t *excerpt_nearby(const char *path, const tenure_module *module,
                              const wanted_source *wanted) {
    char *folder = copy_string(module->path);
    json_t *excerpt = NULL;
    for (char *slash = NULL; !excerpt && (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        char *candidate = format_string("%s/%s", folder, path);
        excerpt = excerpt_from(candidate, wanted);
        free(candidate);
    }
    free(folder);
    return excerpt ? excerpt : excerpt_from(path, wanted);
}

json_t *source_excerpt(const tenure_process *process, trace_position position) {
    const tenure_location *location = position.location;
    const tenure_module *module = position_module(position);
    if (!module || !*module->build_id || location->is_language || !location->line) {
        return NULL;
    }
    wanted_source wanted = {location->line, latest_time_of_build(process, module), NULL};
    const char *in_bazel = after_prefix(location->path, "/proc/self/cwd/");
    const char *path = in_bazel ? in_bazel : location->path;
    if (path[0] == '/') {
        return excerpt_from(path, &wanted);
    }
    wanted.mention = bare_name(location->function); /* since this is a guess */
    json_t *excerpt = excerpt_nearby(path, module, &wanted);
    free(wanted.mention);
    return excerpt;
}
