/* A fuzzer's target: the bytes as TENURE_OPTIONS, and as a flag's value. */
#include <math.h>

#include "base/offline/memory.h"
#include "options/settings.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    char *text = memcpy(allocate(size + 1, 1), bytes, size);
    settings parsed;
    settings_init(&parsed);
    bool is_explained = settings_take_list(&parsed, text) || parsed.error[0];
    if (!is_explained || !memchr(parsed.directory, '\0', sizeof parsed.directory) ||
        !isfinite(parse_size(text)) || !isfinite(parse_seconds(text))) {
        abort();
    }
    free(text);
    return 0;
}
