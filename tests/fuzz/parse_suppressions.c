/* A fuzzer's target: the bytes as a file of suppressions. */
#include <fnmatch.h>
#include <sys/mman.h>
#include <unistd.h>

#include "analysis/suppressions.h"
#include "base/phrases.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* Only * is special, so a pattern must match its own text. */
static bool matches_itself(const char *pattern) {
    char *name = copy_string(pattern);
    char *out = name;
    for (const char *at = pattern; *at; at++) {
        at += *at == '\\' && at[1];
        *out++ = *at;
    }
    *out = '\0';
    bool matches = fnmatch(pattern, name, 0) == 0;
    free(name);
    return matches;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    int file = memfd_create("suppressions", MFD_CLOEXEC);
    if (write(file, bytes, size) != (ssize_t)size) {
        abort();
    }
    suppressions known = {0};
    char *doubt = NULL;
    free(suppressions_read(&known, make_phrase("/proc/self/fd/%d", file).text, &doubt));
    free(doubt);
    for (size_t i = 0; i < known.count; i++) {
        if (!matches_itself(known.items[i])) {
            abort();
        }
    }
    string_list_free(&known);
    close(file);
    return 0;
}
