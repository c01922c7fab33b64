#include "analysis/suppressions.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <strings.h>

#define SPACES " \t\r\n"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* It matches any part of a name, unless it starts with ^ or ends with $. Only * is special. */
static char *shell_pattern(const char *start, const char *end, bool is_at_end) {
    char *pattern = allocate(2 * (size_t)(end - start) + 3, 1);
    char *out = *start == '^' ? pattern : stpcpy(pattern, "*");
    for (start += *start == '^'; start < end; start++) {
        out = strchr("?[\\", *start) ? stpcpy(out, "\\") : out;
        *out++ = *start;
    }
    *out = is_at_end ? '\0' : '*';
    return pattern;
}

static bool take_line(suppressions *known, const char *line) {
    const char *end = line + strlen(line);
    line += strspn(line, SPACES);
    while (end > line && strchr(SPACES, end[-1])) {
        end--;
    }
    if (*line == '\0' || *line == '#') {
        return true;
    }
    const char *colon =
        strncasecmp(line, "leak", strlen("leak")) == 0 ? line + strlen("leak") : line;
    colon += strspn(colon, SPACES);
    const char *start = colon + 1 + strspn(colon + 1, SPACES);
    if (colon == line || *colon != ':' || start >= end) {
        return false;
    }
    APPEND(*known) = shell_pattern(start, end - (end[-1] == '$'), end[-1] == '$');
    /* LeakSanitizer's function names have their parameters, and tenure's do not. */
    const char *parameters = strchr(start, '(');
    if (parameters && parameters > start + 1 && !strchr(": ", parameters[-1])) {
        APPEND(*known) = shell_pattern(start, parameters, true);
    }
    return true;
}

char *suppressions_read(suppressions *known, const char *path) {
    FILE *file = fopen(path, "re");
    char *fault = NULL;
    char *line = NULL;
    size_t capacity = 0;
    for (int number = 1; file && !fault && getline(&line, &capacity, file) >= 0; number++) {
        bool has_mark = strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0;
        if (!take_line(known, line + (has_mark ? strlen(BYTE_ORDER_MARK) : 0))) {
            fault = format_string(
                "line %d of %s is '%.*s', but must be leak:PATTERN or a # comment, in UTF-8",
                number, path, (int)strcspn(line, "\r\n"), line);
        }
    }
    if (!file || ferror(file)) {
        fault = fault ? fault : format_string("cannot read %s: %s", path, strerror(errno));
    }
    if (file) {
        fclose(file);
    }
    free(line);
    return fault;
}

void suppressions_free(suppressions *known) {
    for (size_t i = 0; i < known->count; i++) {
        free(known->items[i]);
    }
    free(known->items);
}

static bool matches(const suppressions *known, const char *name) {
    for (size_t i = 0; name && i < known->count; i++) {
        if (fnmatch(known->items[i], name, 0) == 0) {
            return true;
        }
    }
    return false;
}

bool is_suppressed(const suppressions *known, tenure_symbolizer *symbolizer,
                   const tenure_trace *trace) {
    if (known->count == 0) {
        return false;
    }
    for (trace_position at = trace_innermost(symbolizer, trace); at.location;
         at = trace_caller(symbolizer, at)) {
        const tenure_module *module = position_module(at);
        if (matches(known, at.location->function) || matches(known, at.location->path) ||
            matches(known, module ? module->path : NULL)) {
            return true;
        }
    }
    return false;
}
