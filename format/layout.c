#include "format/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "platform/text_file.h"

file_name ledger_name(uint32_t user) {
    return make_phrase(LEDGER_PREFIX "%" PRIu32, user);
}

file_name deletion_log_name(uint32_t user) {
    return make_phrase(DELETION_LOG_PREFIX "%" PRIu32, user);
}

file_name run_mark_name(uint64_t run_id) {
    return make_phrase(RUN_MARK_PREFIX "%" PRIu64, run_id);
}

file_name review_folder_name(uint64_t run_id) {
    return make_phrase(REVIEW_FOLDER_PREFIX "%" PRIu64, run_id);
}

file_name user_folder_name(uint32_t user) {
    return make_phrase(USER_FOLDER_PREFIX "%" PRIu32, user);
}

file_name request_name(process_identity process, request_kind kind) {
    return make_phrase("%d-%" PRIu64 ".%s", process.pid, process.start_ticks,
                       kind == REQUEST_PATHS ? "paths" : "request");
}

file_name process_folder_name(process_folder_label label) {
    return make_phrase("%d-%" PRIu64 "-%u", label.process.pid, label.process.start_ticks,
                       label.count);
}

file_name chunk_name(chunk_label label) {
    phrase lost = label.lost_kib ? make_phrase("-lost%" PRIu64, label.lost_kib) : (phrase){0};
    return make_phrase("%015" PRIu64 "-%" PRIu64 "%s%s" CHUNK_SUFFIX, label.time_us, label.live_kib,
                       lost.text, label.has_search ? "-paths" : "");
}

/* Reads a number and steps over the character after it. */
static uint64_t next_number(const char **text) {
    char *end = NULL;
    uint64_t number = strtoull(*text, &end, 10);
    *text = end + (*end != '\0');
    return number;
}

bool parse_process_folder_name(const char *name, process_folder_label *label) {
    const char *rest = name;
    label->process.pid = (int)next_number(&rest);
    label->process.start_ticks = next_number(&rest);
    label->count = (unsigned)next_number(&rest);
    return strcmp(name, process_folder_name(*label).text) == 0;
}

bool parse_run_mark_name(const char *name, uint64_t *run_id) {
    const char *rest = name + strcspn(name, "0123456789");
    *run_id = next_number(&rest);
    return strcmp(name, run_mark_name(*run_id).text) == 0;
}

bool parse_chunk_name(const char *name, chunk_label *label) {
    const char *rest = name;
    label->time_us = next_number(&rest);
    label->live_kib = next_number(&rest);
    const char *lost = after_prefix(rest, "lost");
    label->lost_kib = lost ? next_number(&lost) : 0;
    label->has_search = strstr(rest, "paths") != NULL;
    return strcmp(name, chunk_name(*label).text) == 0;
}

bool parse_user_folder_name(const char *name, uint32_t *user) {
    const char *number = after_prefix(name, USER_FOLDER_PREFIX);
    *user = number ? (uint32_t)next_number(&number) : 0;
    return strcmp(name, user_folder_name(*user).text) == 0;
}

static void note_ledger(void *context, const char *line) {
    char *folder = context;
    const char *path = strchr(line, '/');
    const char *name = strrchr(line, '/');
    if (!folder[0] && path && name - path < OS_PATH_MAX && after_prefix(name + 1, LEDGER_PREFIX)) {
        *(char *)mempcpy(folder, path, (size_t)(name - path)) = '\0';
    }
}

int find_mapped_ledger(const char *maps_path, char folder[OS_PATH_MAX]) {
    folder[0] = '\0';
    return read_lines(maps_path, note_ledger, folder);
}

int open_shared_file(const char *path, int flags) {
    int file = os_open(path, flags | O_CREAT | O_NOFOLLOW);
    struct stat status;
    int error = file < 0 ? file : os_fstat(file, &status);
    if (!error && S_ISREG(status.st_mode) && status.st_nlink == 1) {
        return file;
    }
    if (file >= 0) {
        os_close(file);
    }
    return error ? error : -EPERM;
}
