#include "cli/dump/recorded_process.h"

#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/offline/memory.h"
#include "platform/os.h"
#include "platform/text_file.h"

#define LINKS_FOLDER "/run/tenure"

/* Chunks */

typedef struct folder_scan {
    process_identity process;
    bool needs_search;
    unsigned count;
    chunk_label newest;
} folder_scan;

static void note_folder(void *context, const char *name) {
    folder_scan *scan = context;
    process_folder_label label;
    if (parse_process_folder_name(name, &label) && label.process.pid == scan->process.pid &&
        label.process.start_ticks == scan->process.start_ticks && label.count > scan->count) {
        scan->count = label.count;
    }
}

static void note_chunk(void *context, const char *name) {
    folder_scan *scan = context;
    chunk_label label;
    if (parse_chunk_name(name, &label) && (label.has_search || !scan->needs_search) &&
        label.time_us > scan->newest.time_us) {
        scan->newest = label;
    }
}

char *newest_chunk(const char *root, process_identity process, request_kind kind) {
    folder_scan scan = {.process = process, .needs_search = kind == REQUEST_PATHS};
    os_list_folder(root, note_folder, &scan);
    char *folder = format_string(
        "%s/%s", root, process_folder_name((process_folder_label){process, scan.count}).text);
    os_list_folder(folder, note_chunk, &scan);
    char *path = format_string("%s/%s", folder, chunk_name(scan.newest).text);
    free(folder);
    return path;
}

/* The list of recordings */

static void remove_if_dangling(void *unused, const char *name) {
    (void)unused;
    char link[OS_PATH_MAX];
    os_join_path(link, LINKS_FOLDER, name);
    if (os_access(link, F_OK) == -ENOENT) {
        os_unlink(link);
    }
}

void list_recording(const char *absolute_path) {
    if (geteuid() != 0) {
        return;
    }
    os_mkdir(LINKS_FOLDER, 0755);
    os_chmod(LINKS_FOLDER, 0755);
    os_list_folder(LINKS_FOLDER, remove_if_dangling, NULL);
    phrase link = make_phrase(LINKS_FOLDER "/%016" PRIx64,
                              (uint64_t)XXH64(absolute_path, strlen(absolute_path), 0));
    (void)!symlink(absolute_path, link.text); /* without it, dump asks for the folder */
}

/* The process */

/* The last of the line's numbers is the id in the innermost namespace. */
static void take_inner_pid(void *pid, const char *line) {
    if (after_prefix(line, "NSpid:\t")) {
        *(int *)pid = (int)strtol(strrchr(line, '\t'), NULL, 10);
    }
}

process_identity identity_from_inside(int pid) {
    process_identity process = process_identify(pid);
    read_lines(make_phrase("/proc/%d/status", pid).text, take_inner_pid, &process.pid);
    return process;
}

static bool is_same_file(const char *one, const char *other) {
    struct stat first;
    struct stat second;
    return stat(one, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* A main thread that has exited shows no mappings, so a second thread is asked too. With a private
 * /tmp, or in a container, the path means another folder to the process than it does here. */
static char *folder_by_mappings(int pid, int *error) {
    glob_t threads = {0};
    glob(make_phrase("/proc/%d/task/*", pid).text, GLOB_NOSORT, NULL, &threads);
    char *root = NULL;
    *error = -ESRCH;
    for (size_t i = 0; !root && i < threads.gl_pathc && i < 2; i++) {
        char folder[OS_PATH_MAX];
        *error = find_mapped_ledger(make_phrase("%s/maps", threads.gl_pathv[i]).text, folder);
        if (folder[0]) {
            char *inside = format_string("%s/root%s", threads.gl_pathv[i], folder);
            bool is_elsewhere = access(inside, F_OK) == 0 && !is_same_file(inside, folder);
            root = copy_string(is_elsewhere ? inside : folder);
            free(inside);
        }
    }
    globfree(&threads);
    return root;
}

typedef struct recording_search {
    process_identity process;
    const char *parent;
    char *root;
} recording_search;

static void try_folder(recording_search *search, const char *folder) {
    char *chunk = newest_chunk(folder, search->process, REQUEST_CHUNK);
    if (!search->root && access(chunk, F_OK) == 0) {
        search->root = realpath(folder, NULL);
    }
    free(chunk);
}

/* A recording's own entry "." stands for its processes that kept their user. */
static void try_part_of_recording(void *context, const char *name) {
    recording_search *search = context;
    char folder[OS_PATH_MAX];
    if (strcmp(name, ".") == 0 || parse_user_folder_name(name, &(uint32_t){0})) {
        os_join_path(folder, search->parent, name);
        try_folder(search, folder);
    }
}

static void try_recording(recording_search *search, const char *recording) {
    search->parent = recording;
    os_list_folder(recording, try_part_of_recording, search);
}

static void try_link(void *search, const char *name) {
    try_recording(search, make_phrase(LINKS_FOLDER "/%s", name).text);
}

char *find_request_folder(int pid, const char *recording, int *error) {
    recording_search search = {identity_from_inside(pid), NULL, folder_by_mappings(pid, error)};
    if (*error == -EACCES && recording) {
        try_recording(&search, recording);
    } else if (*error == -EACCES) {
        os_list_folder(LINKS_FOLDER, try_link, &search);
    }
    return search.root;
}
