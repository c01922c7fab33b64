#include "cli/attach/mirror.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "format/escapes.h"
#include "format/layout.h"
#include "format/running_mark.h"
#include "platform/text_file.h"

enum { LEASE_S = 5, DEEPEST_FOLDER = 2 };

typedef struct mirrored_process {
    file_name original, copy; /* an earlier recording in the same folder may have the first */
    void *mark;
    bool is_present;
} mirrored_process;

/* Folders */

int open_folder_in(int parent, const char *name) {
    return openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static phrase path_of(int folder) {
    return make_phrase("/proc/self/fd/%d/.", folder);
}

static void add_name(void *names, const char *name) {
    if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0) {
        APPEND(*(string_list *)names) = copy_string(name);
    }
}

static string_list names_in(int folder) {
    string_list names = {0};
    os_list_folder(path_of(folder).text, add_name, &names);
    return names;
}

static bool has_entry(int folder, const char *name) {
    return fstatat(folder, name, &(struct stat){0}, AT_SYMLINK_NOFOLLOW) == 0;
}

static void empty_folder(int folder, int depth) {
    string_list names = names_in(folder);
    for (size_t i = 0; i < names.count; i++) {
        int inner = depth < DEEPEST_FOLDER ? open_folder_in(folder, names.items[i]) : -1;
        if (inner >= 0) {
            empty_folder(inner, depth + 1);
            close(inner);
        }
        unlinkat(folder, names.items[i], inner >= 0 ? AT_REMOVEDIR : 0);
    }
    string_list_free(&names);
}

void mirror_empty_original(const mirror *self) {
    empty_folder(self->from, 0);
}

/* Files */

static bool is_up_to_date(int to, const char *name, const struct stat *original) {
    struct stat copy;
    return fstatat(to, name, &copy, AT_SYMLINK_NOFOLLOW) == 0 &&
           copy.st_size == original->st_size &&
           memcmp(&copy.st_mtim, &original->st_mtim, sizeof copy.st_mtim) == 0;
}

static bool write_copy(int source, const struct stat *status, int to, const char *name) {
    unlinkat(to, PARTIAL_CHUNK_NAME, 0);
    int copy = os_open_in(to, PARTIAL_CHUNK_NAME, O_WRONLY | O_CREAT | O_EXCL);
    bool is_whole = copy >= 0 &&
                    sendfile(copy, source, NULL, (size_t)status->st_size) == status->st_size &&
                    futimens(copy, (struct timespec[]){status->st_atim, status->st_mtim}) == 0 &&
                    renameat(to, PARTIAL_CHUNK_NAME, to, name) == 0;
    os_close(copy);
    return is_whole;
}

static void copy_file(mirror *self, int from, const char *name, int to, const char *new_name) {
    struct stat status;
    if (fstatat(from, name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode) ||
        is_up_to_date(to, new_name, &status)) {
        return;
    }
    int source = openat(from, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (source < 0) {
        self->is_incomplete |= errno != ENOENT;
        return;
    }
    if (fstat(source, &status) == 0 && S_ISREG(status.st_mode)) {
        self->is_incomplete |= !write_copy(source, &status, to, new_name);
    }
    close(source);
}

/* Processes */

static bool is_chunk(const char *name) {
    return parse_chunk_name(name, &(chunk_label){0});
}

/* The copy shows its process to be running for as long as the original does. */
static void copy_mark(mirrored_process *process, int to, mark_state state) {
    if (state == MARK_HELD && !process->mark) {
        process->mark = running_mark_take(to, LEASE_S * NS_PER_S);
    } else if (state != MARK_HELD && process->mark) {
        os_unmap(process->mark, os_page_size());
        process->mark = NULL;
    }
    if (state == MARK_ABSENT) {
        unlinkat(to, RUNNING_MARK_NAME, 0);
    }
}

/* The mark is read first, so that a process that has ended has its last chunk. */
static void copy_process(mirror *self, mirrored_process *process, int from, int to) {
    mark_state state = running_mark_in(path_of(from).text);
    self->sees_running |= state == MARK_HELD;
    if (state == MARK_HELD) {
        copy_mark(process, to, state);
    }
    string_list names = names_in(from);
    for (size_t i = 0; i < names.count; i++) {
        if (is_chunk(names.items[i]) || parse_run_mark_name(names.items[i], &(uint64_t){0})) {
            copy_file(self, from, names.items[i], to, names.items[i]);
        }
    }
    string_list_free(&names);
    names = names_in(to);
    for (size_t i = 0; i < names.count; i++) {
        if (is_chunk(names.items[i]) && !has_entry(from, names.items[i]) &&
            has_entry(from, run_mark_name(self->run_id).text)) {
            unlinkat(to, names.items[i], 0); /* as the disk cap has done there */
        }
    }
    string_list_free(&names);
    copy_mark(process, to, state);
}

/* NULL if its copy can have no folder. */
static mirrored_process *process_named(mirror *self, process_folder_label label) {
    file_name original = process_folder_name(label);
    for (size_t i = 0; i < self->processes.count; i++) {
        if (strcmp(self->processes.items[i].original.text, original.text) == 0) {
            return &self->processes.items[i];
        }
    }
    while (mkdirat(self->to, process_folder_name(label).text, OS_PRIVATE_FOLDER) != 0) {
        if (errno != EEXIST) {
            return NULL;
        }
        label.count++;
    }
    mirrored_process *added = &APPEND(self->processes);
    *added = (mirrored_process){.original = original, .copy = process_folder_name(label)};
    return added;
}

static void update_process(mirror *self, int from, process_folder_label label) {
    mirrored_process *process = process_named(self, label);
    int to = process ? open_folder_in(self->to, process->copy.text) : -1;
    if (to < 0) {
        self->is_incomplete = true;
        return;
    }
    process->is_present = true;
    copy_process(self, process, from, to);
    close(to);
}

/* The whole */

/* The folders of other users are merged into the copy's root. */
static void update_root(mirror *self, int root, int depth) {
    string_list names = names_in(root);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        process_folder_label label;
        int inner = open_folder_in(root, name);
        if (inner >= 0 && parse_process_folder_name(name, &label)) {
            update_process(self, inner, label);
        } else if (inner >= 0 && depth == 0 && parse_user_folder_name(name, &(uint32_t){0})) {
            update_root(self, inner, depth + 1);
        } else if (after_prefix(name, ESCAPES_PREFIX) || after_prefix(name, DELETION_LOG_PREFIX)) {
            copy_file(self, root, name, self->to,
                      make_phrase("%.24s-%" PRIu64, name, self->run_id).text);
        }
        os_close(inner);
    }
    string_list_free(&names);
}

/* The disk cap notes it when it deletes a process. Whoever else cleans up there takes no copy. */
static bool has_deletion_log(const mirror *self) {
    string_list names = names_in(self->from);
    bool has_one = false;
    for (size_t i = 0; i < names.count; i++) {
        has_one |= after_prefix(names.items[i], DELETION_LOG_PREFIX) != NULL;
    }
    string_list_free(&names);
    return has_one;
}

void mirror_update(mirror *self) {
    self->sees_running = self->is_incomplete = false;
    for (size_t i = 0; i < self->processes.count; i++) {
        self->processes.items[i].is_present = false;
    }
    update_root(self, self->from, 0);
    size_t kept = 0;
    for (size_t i = 0; i < self->processes.count; i++) {
        mirrored_process each = self->processes.items[i];
        int copy = each.is_present ? -1 : open_folder_in(self->to, each.copy.text);
        if (copy < 0) {
            self->processes.items[kept++] = each;
            continue;
        }
        copy_mark(&each, copy, MARK_ABSENT);
        if (has_deletion_log(self)) {
            empty_folder(copy, DEEPEST_FOLDER);
            unlinkat(self->to, each.copy.text, AT_REMOVEDIR);
        }
        close(copy);
    }
    self->processes.count = kept;
}
