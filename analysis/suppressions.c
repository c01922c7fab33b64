#include "analysis/suppressions.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <strings.h>

#include "base/offline/text.h"
#include "platform/text_file.h"

#define SPACES " \t"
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
    if (strncasecmp(line, "leak", strlen("leak")) != 0) {
        return false;
    }
    const char *colon = line + strlen("leak") + strspn(line + strlen("leak"), SPACES);
    const char *start = *colon == ':' ? colon + 1 + strspn(colon + 1, SPACES) : end;
    if (start >= end) {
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
    for (int number = 1; file && !fault && (line = read_line(file)); number++) {
        const char *after_mark = after_prefix(line, BYTE_ORDER_MARK);
        if (!take_line(known, after_mark ? after_mark : line)) {
            fault = format_string(
                "line %d of %s is '%s', but must be leak:PATTERN or a # comment, in UTF-8", number,
                path, line);
        }
        free(line);
    }
    if (!file || ferror(file)) {
        fault = fault ? fault : format_string("cannot read %s: %s", path, strerror(errno));
    }
    if (file) {
        fclose(file);
    }
    return fault;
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
