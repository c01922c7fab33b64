/* A fuzzer's target: the bytes as a perf map, which the recorder reads and the decoder tidies. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "decoder/generated_name.h"
#include "platform/perf_map.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

typedef struct reading {
    const uint8_t *bytes;
    size_t size, end;
} reading;

static void check_name(const char *text) {
    generated_name name = parse_generated_name(text);
    if (!name.function[0]) {
        abort();
    }
    free(name.function);
    free(name.file);
}

static void check_line(void *context, const perf_map_line *line) {
    reading *input = context;
    if (line->end <= input->end || line->end > input->size || input->bytes[line->end - 1] != '\n' ||
        line->code.start >= line->code.end || !line->name[0] || strchr(line->name, '\n') ||
        strlen(line->name) > LONGEST_PERF_MAP_LINE) {
        abort();
    }
    input->end = line->end;
    check_name(line->name);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    perf_map map = {.file = memfd_create("map", MFD_CLOEXEC), .size = (uint32_t)size};
    if (write(map.file, bytes, size) != (ssize_t)size ||
        !perf_map_read(&map, check_line, &(reading){bytes, size, 0})) {
        abort();
    }
    close(map.file);
    char *names = strndup((const char *)bytes, size < 4096 ? size : 4096); /* as a chunk has them */
    check_name(names);
    free(names);
    return 0;
}
