#include "analysis/suppressions.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <strings.h>

#include "base/offline/text.h"
#include "decoder/symbolizer.h"
#include "platform/text_file.h"

#define SPACES " \t"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* It matches any part of a name, unless it starts with ^ or is ended by $. Only * is special. */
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
    const char *dollar = strchr(start, '$');
    APPEND(*known) = shell_pattern(start, dollar ? dollar : end, dollar != NULL);
    return true;
}

static char *take_lines(suppressions *known, const char *path, FILE *lines, char **doubt) {
    char *fault = NULL;
    char *line = NULL;
    for (int number = 1; !fault && (line = read_line(lines)); number++) {
        const char *after_mark = after_prefix(line, BYTE_ORDER_MARK);
        size_t count = known->count;
        if (!take_line(known, after_mark ? after_mark : line)) {
            fault = format_string(
                "line %d of %s is '%.200s', but must be leak:PATTERN or a # comment, in UTF-8",
                number, path, line);
        } else if (known->count > count && !*doubt && fnmatch("*[" SPACES "]#*", line, 0) == 0) {
            *doubt =
                format_string("line %d of %s is '%.200s': as in LeakSanitizer, the # is part of "
                              "the pattern, so give a comment a line of its own",
                              number, path, line);
        }
        free(line);
    }
    return fault;
}

char *suppressions_read(suppressions *known, const char *path, char **doubt) {
    *doubt = NULL;
    char *bytes = allocate(LARGEST_SUPPRESSIONS_FILE + 1, 1);
    FILE *file = fopen(path, "re");
    size_t size = file ? fread(bytes, 1, LARGEST_SUPPRESSIONS_FILE + 1, file) : 0;
    char *fault = NULL;
    if (!file || ferror(file)) {
        fault = format_string("cannot read %s: %s", path, strerror(errno));
    } else if (size > LARGEST_SUPPRESSIONS_FILE) {
        fault = format_string("%s is larger than %d MiB, the limit for a file of suppressions",
                              path, LARGEST_SUPPRESSIONS_FILE >> 20);
    } else if (memchr(bytes, '\0', size)) {
        fault = format_string("%s has zero bytes, as UTF-16 does, but must be text in UTF-8", path);
    } else {
        FILE *lines = fmemopen(bytes, size, "r");
        if (!lines) {
            out_of_memory();
        }
        fault = take_lines(known, path, lines, doubt);
        fclose(lines);
    }
    if (file) {
        fclose(file);
    }
    free(bytes);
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
    /* LeakSanitizer replaces operator new, so there it is no frame that calls malloc. */
    trace_position at = trace_innermost(symbolizer, trace);
    const char *allocator = NULL;
    while (at.location && after_prefix(at.location->function, "operator new") &&
           position_module(at) && fnmatch("lib*c++*.so*", position_module(at)->name, 0) == 0) {
        allocator = location_signature(symbolizer, at.location);
        at = trace_caller(symbolizer, at);
    }
    if (at.location) {
        const char *called = callee_signature(symbolizer, tenure_trace_frame(trace, at.frame));
        if (matches(known, called ? called : allocator)) {
            return true;
        }
    }
    for (; at.location; at = trace_caller(symbolizer, at)) {
        const tenure_module *module = position_module(at);
        if (matches(known, location_signature(symbolizer, at.location)) ||
            matches(known, at.location->path) || matches(known, module ? module->path : NULL)) {
            return true;
        }
    }
    return false;
}
