#include "adapters/malloc/silence.h"

#include <stdlib.h>
#include <string.h>
#include <tenure_host.h>

#define MARK "TENURE_SILENCED"

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

size_t marked_environment_size(char *const environment[]) {
    if (!tenure_is_silenced() || !environment) {
        return 0;
    }
    bool preloads = false;
    size_t count = 0;
    for (; environment[count]; count++) {
        if (starts_with(environment[count], MARK "=")) {
            return 0;
        }
        preloads |= starts_with(environment[count], "LD_PRELOAD=");
    }
    return preloads ? (count + 2) * sizeof *environment : 0;
}

char *const *mark_environment(char *const environment[], char **copy) {
    size_t count = 0;
    for (; environment[count]; count++) {
        copy[count] = environment[count];
    }
    copy[count] = MARK "=1";
    copy[count + 1] = NULL;
    return copy;
}

void inherit_silence(void) {
    if (secure_getenv(MARK) && !tenure_is_silenced()) {
        tenure_seccomp_end(tenure_seccomp_begin(NULL), true);
    }
}
