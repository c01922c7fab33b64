#include "tests/support/harness.h"

#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/offline/memory.h"

static char root[PATH_MAX];
static const char *scratch;
static owned_memory texts;
static json_t *documents;

static const char *vtext(const char *format, va_list arguments) {
    char *result = NULL;
    assert_true(vasprintf(&result, format, arguments) >= 0);
    return own(&texts, result);
}

#define FORMATTED(result, format)                  \
    va_list arguments;                             \
    va_start(arguments, format);                   \
    const char *result = vtext(format, arguments); \
    va_end(arguments)

const char *text(const char *format, ...) {
    FORMATTED(result, format);
    return result;
}

const char *project_file(const char *path) {
    return text("%s/%s", root, path);
}

/* Bazel's own folder is too deep for a Unix socket, and closed to other users. */
int enter_scratch_folder(void **state) {
    if (!root[0] && !getcwd(root, sizeof root)) {
        return -1;
    }
    documents = json_array();
    scratch = mkdtemp(own(&texts, copy_string("/tmp/tenure-test-XXXXXX")));
    setenv("ROOT", root, 1);
    const char *installed = project_file("dist/bin/tenure");
    setenv("TENURE", access(installed, X_OK) == 0 ? installed : project_file("cli/tenure"), 1);
    /* libgc would count its sleeps, which now take no time, and give up on a thread. */
    const char *driven =
        text("LD_PRELOAD=%s TENURE_OPTIONS=background=never,early-paths=off GC_RETRY_SIGNALS=0",
             project_file("tests/support/driven_clock.so"));
    setenv("DRIVEN_CLOCK", getenv("REAL_CLOCK") ? "" : driven, 1);
    unsetenv("TENURE_OPTIONS");
    return scratch ? chdir(scratch) : -1;
}

int leave_scratch_folder(void **state) {
    int status = chdir(root) || run("chmod -R u+rwx %s; rm -rf %s", scratch, scratch).status;
    json_decref(documents);
    free_owned(&texts);
    return status;
}

static const char *contents_of(FILE *file) {
    struct stat status;
    assert_int_equal(fstat(fileno(file), &status), 0);
    char *contents = own(&texts, allocate((size_t)status.st_size + 1, 1));
    assert_int_equal(pread(fileno(file), contents, (size_t)status.st_size, 0), status.st_size);
    fclose(file);
    return contents;
}

outcome run(const char *format, ...) {
    FORMATTED(command, format);
    FILE *out = tmpfile();
    FILE *err = tmpfile();
    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_adddup2(&streams, fileno(out), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&streams, fileno(err), STDERR_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&streams, STDERR_FILENO + 1);
    char *shell[] = {"bash", "-o", "pipefail", "-c", (char *)command, NULL};
    pid_t child = 0;
    assert_int_equal(posix_spawnp(&child, shell[0], &streams, NULL, shell, environ), 0);
    posix_spawn_file_actions_destroy(&streams);
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return (outcome){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                     contents_of(out), contents_of(err)};
}

const char *output_of(const char *format, ...) {
    FORMATTED(command, format);
    outcome result = run("%s", command);
    if (result.status != 0) {
        fprintf(stderr, "%.4000s%.4000s", result.out, result.err);
        fail_msg("status %d from: %s", result.status, command);
    }
    return result.out;
}

json_t *parse_json(const char *source) {
    json_error_t error;
    json_t *document = json_loads(source, JSON_REJECT_DUPLICATES, &error);
    if (!document) {
        fail_msg("not JSON: %s", error.text);
    }
    json_array_append_new(documents, document);
    return document;
}

json_t *report_on(const char *arguments) {
    return parse_json(output_of("$TENURE report --json %s", arguments));
}

json_t *process_in(json_t *report, size_t index) {
    return item_of(report, "processes", index);
}

json_t *only_process_in(const char *arguments) {
    json_t *report = report_on(arguments);
    assert_int_equal(size_of(report, "processes"), 1);
    return process_in(report, 0);
}

json_t *site_or_null(json_t *process, const char *name) {
    for (size_t i = 0; i < size_of(process, "sites"); i++) {
        if (strcmp(string_of(item_of(process, "sites", i), "site"), name) == 0) {
            return item_of(process, "sites", i);
        }
    }
    return NULL;
}

json_t *site_in(json_t *process, const char *name) {
    if (!site_or_null(process, name)) {
        for (size_t i = 0; i < size_of(process, "sites"); i++) {
            fprintf(stderr, "site: %s\n", string_of(item_of(process, "sites", i), "site"));
        }
        fail_msg("there is no site %s", name);
    }
    return site_or_null(process, name);
}

static json_t *field_of(json_t *object, const char *name, bool is_right_type) {
    if (!is_right_type) {
        fail_msg("the field %s is missing, or of the wrong type", name);
    }
    return json_object_get(object, name);
}

#define FIELD(object, name, type) \
    field_of(object, name, json_is_##type(json_object_get(object, name)))

json_t *item_of(json_t *object, const char *array, size_t index) {
    assert_true(index < size_of(object, array));
    return json_array_get(json_object_get(object, array), index);
}

size_t size_of(json_t *object, const char *array) {
    return json_array_size(FIELD(object, array, array));
}

double number_of(json_t *object, const char *name) {
    return json_number_value(FIELD(object, name, number));
}

const char *string_of(json_t *object, const char *name) {
    return json_string_value(FIELD(object, name, string));
}

bool flag_of(json_t *object, const char *name) {
    return json_is_true(FIELD(object, name, boolean));
}

static double bytes_before_shutdown(json_t *site) {
    bool was_emptied = !json_is_null(json_object_get(site, "bytes_before_shutdown"));
    return number_of(site, was_emptied ? "bytes_before_shutdown" : "live_bytes");
}

void assert_only_leak(json_t *process, const char *leak, double bytes) {
    double leaked = 0;
    double garbage = 0;
    for (size_t i = 0; i < size_of(process, "sites"); i++) {
        json_t *site = item_of(process, "sites", i);
        if (strcmp(string_of(site, "verdict"), "growing") == 0) {
            assert_string_equal(string_of(site, "site"), leak);
            leaked += bytes_before_shutdown(site);
        }
        garbage +=
            strcmp(string_of(site, "site"), "format_reply") ? 0 : bytes_before_shutdown(site);
    }
    assert_near(leaked, bytes, 0.25);
    assert_between(garbage, 0, bytes / 100);
    assert_true(number_of(site_in(process, "format_reply"), "allocated_bytes") > 5 * bytes);
    assert_string_equal(string_of(site_in(process, "cache_page"), "verdict"), "steady");
    assert_true(bytes_before_shutdown(site_in(process, "cache_page")) > leaked);
}

void assert_held(json_t *site, const char *kind, const char *name) {
    json_t *root = json_object_get(site, "root");
    assert_string_equal(string_of(site, "reach"), "held");
    assert_string_equal(string_of(root, "kind"), kind);
    if (name) {
        assert_string_equal(string_of(root, "name"), name);
    }
}

void install_in(const char *folder) {
    output_of("mkdir '%s' && tar -xmf $ROOT/dist.tar -C '%s'", folder, folder);
    setenv("PKG_CONFIG_PATH", text("%s/lib/pkgconfig", folder), 1);
}

size_t count_of(const char *whole, const char *part) {
    size_t count = 0;
    const char *end = whole + strlen(whole);
    for (; (whole = memmem(whole, (size_t)(end - whole), part, strlen(part)));
         whole += strlen(part)) {
        count++;
    }
    return count;
}

void check_contains(const char *whole, const char *part, bool wanted, const char *file, int line) {
    if ((strstr(whole, part) != NULL) != wanted) {
        fprintf(stderr, "'%s' is %s:\n%.4000s\n", part, wanted ? "not in" : "in", whole);
        _fail(file, line);
    }
}

void check_between(double value, double low, double high, const char *what, const char *file,
                   int line) {
    if (!(value >= low && value <= high)) {
        fprintf(stderr, "%s is %.10g, not from %.10g to %.10g\n", what, value, low, high);
        _fail(file, line);
    }
}

void check_refused(outcome result, int status, const char *cause, const char *file, int line) {
    check_contains(result.err, cause, true, file, line);
    check_between((double)count_of(result.err, "\n"), 1, 1, result.err, file, line);
    check_between(result.status, status, status, "the status", file, line);
}
