#include "platform/perf_map.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "platform/os.h"
#include "platform/process.h"
#include "platform/system_calls.h"

/* snprintf would take too much of the host's stack. */
perf_map_path perf_map_own_path(void) {
    perf_map_path path = {"/tmp/perf-"};
    char *out = path.text + strlen(path.text);
    int pid = os_process_id();
    int unit = 1;
    while (pid / unit >= 10) {
        unit *= 10;
    }
    for (; unit > 0; unit /= 10) {
        *out++ = (char)('0' + pid / unit % 10);
    }
    memcpy(out, ".map", sizeof ".map");
    return path;
}

uint32_t perf_map_size(const perf_map_path *path) {
    struct stat status;
    return os_stat(path->text, &status) == 0 && status.st_size <= MAX_PERF_MAP_SIZE
               ? (uint32_t)status.st_size
               : 0;
}

/* Opening */

static int64_t in_ns(struct timespec time) {
    return time.tv_sec < INT64_MAX / NS_PER_S ? time.tv_sec * NS_PER_S + time.tv_nsec : INT64_MAX;
}

/* Runtimes leave their maps behind, and in a container each run may well get the same id. */
static bool is_older_than_process(const struct stat *status) {
    const int64_t coarseness_ns = 50 * NS_PER_MS; /* of a file's times */
    struct timespec since_boot = {0};
    int64_t ticks = (int64_t)process_identify_self().start_ticks;
    int64_t now_ns = os_wall_ns();
    if (!ticks || SYSTEM_CALL(clock_gettime, CLOCK_BOOTTIME, (long)&since_boot) < 0) {
        return false;
    }
    int64_t age_ns = in_ns(since_boot) - ticks * (NS_PER_S / sysconf(_SC_CLK_TCK));
    return status->st_mtim.tv_sec < 0 || in_ns(status->st_mtim) < now_ns - age_ns - coarseness_ns;
}

static const char *problem_with(const struct stat *status) {
    return !S_ISREG(status->st_mode)             ? "is not a regular file"
           : status->st_uid != os_user_id()      ? "belongs to another user"
           : status->st_nlink > 1                ? "is a link to another file"
           : status->st_size > MAX_PERF_MAP_SIZE ? "is larger than 64 MiB"
           : is_older_than_process(status)       ? "was left by an earlier process"
                                                 : NULL;
}

/* It is examined before it is opened, since opening a pipe or a device has effects, and again
 * afterwards, since it may have been replaced. */
perf_map perf_map_open(void) {
    perf_map_path path = perf_map_own_path();
    struct stat status;
    if (os_stat(path.text, &status) < 0) {
        return (perf_map){.file = -ENOENT};
    }
    const char *problem = problem_with(&status);
    int file = problem ? -EPERM : os_open(path.text, O_RDONLY | O_NOFOLLOW);
    if (!problem) {
        problem =
            file < 0 || os_fstat(file, &status) < 0 ? "cannot be read" : problem_with(&status);
    }
    if (!problem) {
        return (perf_map){file, (uint32_t)status.st_size, in_ns(status.st_mtim), NULL};
    }
    if (file >= 0) {
        os_close(file);
    }
    return (perf_map){.file = -EPERM, .problem = problem};
}

/* Reading */

static int digit_value(char digit) {
    char lower = (char)(digit | 0x20);
    return digit >= '0' && digit <= '9'   ? digit - '0'
           : lower >= 'a' && lower <= 'f' ? lower - 'a' + 10
                                          : -1;
}

/* Returns what follows the number and its spaces, or NULL if there is no such thing. */
static const char *parse_number(const char *text, uintptr_t *number) {
    text += text[0] == '0' && text[1] == 'x' ? 2 : 0;
    const char *at = text;
    for (*number = 0; digit_value(*at) >= 0 && *number >> 60 == 0; at++) {
        *number = *number << 4 | (uintptr_t)digit_value(*at);
    }
    size_t spaces = strspn(at, " \t");
    return at > text && spaces > 0 ? at + spaces : NULL;
}

static bool parse_line(const char *text, perf_map_line *line) {
    uintptr_t size = 0;
    text = parse_number(text, &line->code.start);
    line->name = text ? parse_number(text, &size) : NULL;
    line->code.end = line->code.start + size;
    return line->name && line->name[0] && line->code.end > line->code.start;
}

bool perf_map_read(const perf_map *map, void (*visit)(void *context, const perf_map_line *line),
                   void *context) {
    char piece[8192];
    char text[LONGEST_PERF_MAP_LINE + 1];
    size_t length = 0;
    for (uint32_t offset = 0; offset < map->size;) {
        size_t left = map->size - offset;
        long size = os_read_at(map->file, piece, left < sizeof piece ? left : sizeof piece, offset);
        if (size <= 0) {
            return false;
        }
        for (const char *at = piece, *end = NULL; at; at = end ? end + 1 : NULL) {
            end = memchr(at, '\n', (size_t)(piece + size - at));
            size_t part = (size_t)((end ? end : piece + size) - at);
            part = part < LONGEST_PERF_MAP_LINE - length ? part : LONGEST_PERF_MAP_LINE - length;
            *(char *)mempcpy(text + length, at, part) = '\0';
            length = end ? 0 : length + part;
            perf_map_line line = {.end = end ? offset + (uint32_t)(end + 1 - piece) : 0};
            if (end && parse_line(text, &line)) {
                visit(context, &line);
            }
        }
        offset += (uint32_t)size;
    }
    return true;
}
