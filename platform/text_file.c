#include "platform/text_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "platform/os.h"

const char *after_prefix(const char *text, const char *prefix) {
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

int read_lines(const char *path, void (*visit)(void *context, const char *line), void *context) {
    int file = os_open(path, O_RDONLY);
    if (file < 0) {
        return file;
    }
    char buffer[OS_PATH_MAX + 256]; /* a line can end in a path */
    size_t held = 0;
    long length = 0;
    bool was_too_long = false;
    for (uint64_t offset = 0;
         (length = os_read_at(file, buffer + held, sizeof buffer - held, offset)) > 0;
         offset += (uint64_t)length) {
        char *line = buffer;
        held += (size_t)length;
        for (char *end; (end = memchr(line, '\n', held)); line = end + 1) {
            *end = '\0';
            visit(context, line);
            held -= (size_t)(end + 1 - line);
        }
        was_too_long |= held == sizeof buffer;
        held %= sizeof buffer;
        memmove(buffer, line, held);
    }
    os_close(file);
    return was_too_long ? -ENAMETOOLONG : (int)length;
}

typedef struct wanted_numbers {
    const char *const *labels;
    uint64_t *numbers;
    size_t count;
} wanted_numbers;

static void take_number(void *context, const char *line) {
    const wanted_numbers *wanted = context;
    for (size_t i = 0; i < wanted->count; i++) {
        const char *value = after_prefix(line, wanted->labels[i]);
        if (value) {
            wanted->numbers[i] = strtoull(value, NULL, 10);
        }
    }
}

void read_labelled_numbers(const char *path, const char *const *labels, uint64_t *numbers,
                           size_t count) {
    read_lines(path, take_number, &(wanted_numbers){labels, numbers, count});
}
