#include "writer/recording_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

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

void recording_folder_close(recording_folder *folder) {
    if (folder->ledger_mapping) {
        os_unmap(folder->ledger_mapping, OS_PAGE);
        folder->ledger_mapping = NULL;
    }
}

static int map_ledger(recording_folder *folder, uint32_t user) {
    char path[OS_PATH_MAX];
    int ledger = os_open(in_root(path, folder, ledger_name(user)), O_RDWR | O_CREAT | O_NOFOLLOW);
    if (ledger < 0) {
        return ledger;
    }
    recording_folder_close(folder);
    folder->ledger_mapping = os_map_file_unreadable(ledger);
    os_close(ledger);
    return 0;
}

void recording_folder_identify(recording_folder *folder) {
    folder->process = process_identify_self();
    folder->own_name = (file_name){0};
}

int recording_folder_open(recording_folder *folder, const char *directory) {
    int error = os_absolute_path(directory, folder->root);
    if (error || strlen(folder->root) + LONGEST_TAIL > OS_PATH_MAX) {
        return error ? error : -ENAMETOOLONG;
    }
    /* A program that was started after a hand-over goes on where its predecessor did. */
    char handed_over[OS_PATH_MAX];
    in_root(handed_over, folder, user_folder_name(os_user_id()));
    if (os_access(folder->root, W_OK) == -EACCES && os_access(handed_over, W_OK) == 0) {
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
        folder->own_name = process_folder_name(label);
    }
    return error;
}

static int create_partial_chunk(const recording_folder *folder) {
    char path[OS_PATH_MAX];
    os_unlink(in_own_folder(path, folder, PARTIAL_CHUNK_NAME));
    return os_open(path, O_WRONLY | O_CREAT | O_EXCL);
}

int recording_folder_begin_chunk(recording_folder *folder) {
    int file = folder->own_name.text[0] ? create_partial_chunk(folder) : -ENOENT;
    if (file != -ENOENT) {
        return file;
    }
    int error = make_own_folder(folder);
    return error ? error : create_partial_chunk(folder);
}

int recording_folder_publish_chunk(const recording_folder *folder, int file, chunk_label label) {
    char partial[OS_PATH_MAX];
    char finished[OS_PATH_MAX];
    os_close(file);
    return os_rename(in_own_folder(partial, folder, PARTIAL_CHUNK_NAME),
                     in_own_folder(finished, folder, chunk_name(label).text));
}

void recording_folder_discard_chunk(const recording_folder *folder, int file) {
    char partial[OS_PATH_MAX];
    os_close(file);
    os_unlink(in_own_folder(partial, folder, PARTIAL_CHUNK_NAME));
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

typedef struct gift {
    const recording_folder *folder;
    uint32_t user;
} gift;

static void give_chunk(void *context, const char *name) {
    const gift *given = context;
    char path[OS_PATH_MAX];
    chunk_label label;
    if (parse_chunk_name(name, &label)) {
        os_chown(in_own_folder(path, given->folder, name), given->user);
    }
}

int recording_folder_hand_over(recording_folder *folder, uint32_t user) {
    char new_root[OS_PATH_MAX];
    char from[OS_PATH_MAX];
    char to[OS_PATH_MAX];
    if (strlen(in_root(new_root, folder, user_folder_name(user))) + LONGEST_TAIL > OS_PATH_MAX) {
        return -ENAMETOOLONG;
    }
    os_mkdir(new_root, OS_PRIVATE_FOLDER);
    int error = os_chown(new_root, user);
    if (error) {
        return error;
    }
    if (folder->own_name.text[0]) {
        os_list_folder(in_root(from, folder, folder->own_name), give_chunk, &(gift){folder, user});
        os_chown(from, user);
        os_join_path(to, new_root, folder->own_name.text);
        os_rename(from, to);
    }
    memcpy(folder->root, new_root, sizeof new_root);
    /* The ledger is made and given away by descriptor: the user controls the names in there. */
    recording_folder_close(folder);
    int ledger = os_open(in_root(to, folder, ledger_name(user)), O_RDWR | O_CREAT | O_EXCL);
    if (ledger >= 0) {
        os_fchown(ledger, user);
        os_close(ledger);
    }
    return map_ledger(folder, user);
}
