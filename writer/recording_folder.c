#include "writer/recording_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "format/running_mark.h"

enum { LONGEST_TAIL = 3 * sizeof(file_name) };

/* Paths cannot be too long, since the root leaves room for LONGEST_TAIL. */
static const char *in_root(char path[OS_PATH_MAX], const recording_folder *folder, file_name name) {
    os_join_path(path, folder->root, name.text);
    return path;
}

static const char *in_own_folder(char path[OS_PATH_MAX], const recording_folder *folder,
                                 const char *name) {
    os_join_path(path, in_root(path, folder, folder->own_name), name);
    return path;
}

/* Forgets it first, or a child that is forked meanwhile would unmap what has taken its place. */
static void release(void **mapping) {
    void *start = *mapping;
    *mapping = NULL;
    if (start) {
        os_unmap(start, os_page_size());
    }
}

void recording_folder_close(recording_folder *folder) {
    release(&folder->ledger_mapping);
    release(&folder->mark_mapping);
}

int recording_folder_open_file(const recording_folder *folder, file_name name, int flags) {
    char path[OS_PATH_MAX];
    return open_shared_file(in_root(path, folder, name), flags);
}

static int map_ledger(recording_folder *folder, uint32_t user) {
    int ledger = recording_folder_open_file(folder, ledger_name(user), O_RDWR);
    if (ledger == -ELOOP || ledger == -EPERM) {
        return 0; /* another user's file there breaks only `tenure dump` */
    }
    if (ledger < 0) {
        return ledger;
    }
    struct stat status;
    os_fstat(ledger, &status);
    /* `tenure dump` may be looking for it, so it is never absent. */
    folder->ledger_mapping = os_map_file_unreadable(ledger, folder->ledger_mapping);
    folder->ledger_user = user;
    folder->ledger_inode = status.st_ino;
    os_close(ledger);
    return 0;
}

void recording_folder_identify(recording_folder *folder) {
    folder->process = process_identify_self();
    folder->own_name = (file_name){0};
    release(&folder->mark_mapping); /* a child would keep its parent's mark held */
}

static bool is_folder_of(const char *path, uint32_t user) {
    struct stat status;
    return os_stat(path, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == user;
}

int recording_folder_open(recording_folder *folder, const char *directory) {
    int error = os_absolute_path(directory, folder->root);
    if (error || strlen(folder->root) + LONGEST_TAIL > OS_PATH_MAX) {
        return error ? error : -ENAMETOOLONG;
    }
    /* A program that was started after a hand-over goes on where its predecessor did. */
    char handed_over[OS_PATH_MAX];
    in_root(handed_over, folder, user_folder_name(os_user_id()));
    if (os_access(folder->root, W_OK) == -EACCES &&
        (is_folder_of(handed_over, os_user_id()) || is_folder_of(handed_over, 0))) {
        memcpy(folder->root, handed_over, sizeof handed_over);
    }
    error = os_make_writable_folder(folder->root);
    return error ? error : map_ledger(folder, os_user_id());
}

/* Also when somebody has deleted it, or the root, since the last chunk. The root's parents are not
 * made again: after a chroot, they would litter the host's new file system. */
static int make_own_folder(recording_folder *folder) {
    char path[OS_PATH_MAX];
    os_mkdir(folder->root, OS_SHARED_FOLDER);
    if (folder->own_name.text[0]) {
        return os_mkdir(in_root(path, folder, folder->own_name), OS_PRIVATE_FOLDER);
    }
    int error = 0;
    process_folder_label label = {.process = folder->process};
    while ((error = os_mkdir(in_root(path, folder, process_folder_name(label)),
                             OS_PRIVATE_FOLDER)) == -EEXIST) {
        label.count++;
    }
    if (!error) {
        struct stat status;
        if (os_stat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
            (status.st_mode & OS_PRIVATE_FOLDER) != OS_PRIVATE_FOLDER) {
            os_chmod(path, OS_PRIVATE_FOLDER); /* a umask that is meant for files, such as 0177 */
        }
        folder->first_owner = status.st_uid;
        folder->own_name = process_folder_name(label);
    }
    return error;
}

/* Some file systems give all files one owner. */
static bool is_own(const recording_folder *folder, const struct stat *status) {
    return status->st_uid == os_user_id() || status->st_uid == folder->first_owner;
}

static int open_own_folder(const recording_folder *folder) {
    char path[OS_PATH_MAX];
    int own = os_open(in_root(path, folder, folder->own_name), O_PATH | O_DIRECTORY | O_NOFOLLOW);
    struct stat status;
    if (own < 0 || (os_fstat(own, &status) == 0 && is_own(folder, &status))) {
        return own;
    }
    os_close(own);
    return -ENOTDIR;
}

static int create_partial_chunk(const recording_folder *folder) {
    int own = open_own_folder(folder);
    if (own < 0) {
        return own;
    }
    os_unlink_in(own, PARTIAL_CHUNK_NAME);
    int file = os_open_in(own, PARTIAL_CHUNK_NAME, O_WRONLY | O_CREAT | O_EXCL);
    os_close(own);
    return file;
}

static void mark_run(const recording_folder *folder) {
    int own = outermost_run(folder->run_id) ? open_own_folder(folder) : -ENOENT;
    if (own < 0) {
        return;
    }
    int mark = os_open_in(own, run_mark_name(folder->run_id).text, O_WRONLY | O_CREAT | O_EXCL);
    if (mark >= 0) {
        os_close(mark);
    }
    os_close(own);
}

int recording_folder_begin_chunk(recording_folder *folder) {
    int file = folder->own_name.text[0] ? create_partial_chunk(folder) : -ENOENT;
    if (file == -ENOTDIR) {
        folder->own_name = (file_name){0}; /* something else has taken its place */
    } else if (file != -ENOENT) {
        return file;
    }
    release(&folder->mark_mapping);
    int error = make_own_folder(folder);
    if (error) {
        return error;
    }
    mark_run(folder);
    return create_partial_chunk(folder);
}

void recording_folder_mark_running(recording_folder *folder, int64_t lease_ns) {
    int own = folder->mark_mapping ? -EEXIST : open_own_folder(folder);
    if (own >= 0) {
        folder->mark_mapping = running_mark_take(own, lease_ns);
        os_close(own);
    }
}

void recording_folder_mark_ended(recording_folder *folder) {
    int own = open_own_folder(folder);
    if (own >= 0) {
        os_unlink_in(own, RUNNING_MARK_NAME);
        os_close(own);
    }
    release(&folder->mark_mapping);
}

static bool is_open_review(const char *path) {
    return is_folder_of(path, os_user_id()) && running_mark_in(path) == MARK_HELD;
}

bool recording_folder_find_review(const recording_folder *folder, uint64_t run_id,
                                  char path[OS_PATH_MAX]) {
    return outermost_run(run_id) &&
           (is_open_review(in_root(path, folder, review_folder_name(run_id))) ||
            is_open_review(in_root(path, folder, review_folder_name(outermost_run(run_id)))));
}

/* Without a name, the chunk is deleted. */
static int end_chunk(const recording_folder *folder, int file, const char *name) {
    os_close(file);
    int own = open_own_folder(folder);
    if (own < 0) {
        return own;
    }
    int error =
        name ? os_rename_in(own, PARTIAL_CHUNK_NAME, name) : os_unlink_in(own, PARTIAL_CHUNK_NAME);
    os_close(own);
    return error;
}

int recording_folder_publish_chunk(const recording_folder *folder, int file, chunk_label label) {
    return end_chunk(folder, file, chunk_name(label).text);
}

void recording_folder_discard_chunk(const recording_folder *folder, int file) {
    end_chunk(folder, file, NULL);
}

void recording_folder_recover(recording_folder *folder) {
    char path[OS_PATH_MAX];
    struct stat status;
    int error = os_stat(in_root(path, folder, ledger_name(folder->ledger_user)), &status);
    bool is_gone = error ? error == -ENOENT : status.st_ino != folder->ledger_inode;
    if (!folder->ledger_mapping || !is_gone || folder->ledger_user != os_user_id()) {
        return;
    }
    os_mkdir(folder->root, OS_SHARED_FOLDER);
    if (map_ledger(folder, folder->ledger_user) == 0) {
        folder->is_missing = false;
    } else if (!folder->is_missing) {
        find_mapped_ledger("/proc/thread-self/maps", path);
        folder->is_missing =
            strlen(path) + LONGEST_TAIL > OS_PATH_MAX || !is_folder_of(path, folder->ledger_user);
        if (!folder->is_missing) {
            memcpy(folder->root, path, sizeof path);
        }
    }
}

bool recording_folder_has_request(const recording_folder *folder, request_kind kind) {
    char path[OS_PATH_MAX];
    struct stat status;
    /* One that this process could not remove would make it write chunks without end. */
    return os_stat(in_root(path, folder, request_name(folder->process, kind)), &status) == 0 &&
           (status.st_uid == os_user_id() || status.st_uid == 0) && S_ISREG(status.st_mode);
}

void recording_folder_remove_request(const recording_folder *folder, request_kind kind) {
    char path[OS_PATH_MAX];
    os_unlink(in_root(path, folder, request_name(folder->process, kind)));
}

typedef struct new_owner {
    const recording_folder *folder;
    uint32_t user;
} new_owner;

static void give_chunk(void *context, const char *name) {
    const new_owner *given = context;
    char path[OS_PATH_MAX];
    chunk_label label;
    if (parse_chunk_name(name, &label) || strcmp(name, RUNNING_MARK_NAME) == 0) {
        os_chown(in_own_folder(path, given->folder, name), given->user);
    }
}

/* A hardened service lacks the right to give files away. But it has taken its new group by now,
 * which the folder therefore has. The earlier chunks stay, and the next rotation makes the ledger.
 */
static int share_with_group(recording_folder *folder, const char *new_root, uint32_t user) {
    int error = os_chmod(new_root, OS_GROUP_FOLDER);
    if (!error) {
        memcpy(folder->root, new_root, OS_PATH_MAX);
        folder->ledger_user = user;
    }
    return error;
}

int recording_folder_hand_over(recording_folder *folder, uint32_t user) {
    char new_root[OS_PATH_MAX];
    char from[OS_PATH_MAX];
    char to[OS_PATH_MAX];
    if (strlen(in_root(new_root, folder, user_folder_name(user))) + LONGEST_TAIL > OS_PATH_MAX) {
        return -ENAMETOOLONG;
    }
    os_mkdir(new_root, OS_PRIVATE_FOLDER);
    int error = is_folder_of(new_root, os_user_id()) ? os_chown(new_root, user) : 0;
    if (error == -EPERM) {
        return share_with_group(folder, new_root, user);
    }
    if (error || !is_folder_of(new_root, user)) {
        return error ? error : -ENOTDIR;
    }
    if (folder->own_name.text[0] &&
        is_folder_of(in_root(from, folder, folder->own_name), os_user_id())) {
        os_list_folder(from, give_chunk, &(new_owner){folder, user});
        os_chown(from, user);
        os_join_path(to, new_root, folder->own_name.text);
        os_rename(from, to);
    }
    memcpy(folder->root, new_root, sizeof new_root);
    folder->first_owner = user;
    /* The ledger is made and given away by descriptor: the user controls the names in there. */
    release(&folder->ledger_mapping);
    int ledger = os_open(in_root(to, folder, ledger_name(user)), O_RDWR | O_CREAT | O_EXCL);
    if (ledger >= 0) {
        os_fchown(ledger, user);
        os_close(ledger);
    }
    return map_ledger(folder, user);
}
