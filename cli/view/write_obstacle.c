#include "cli/view/write_obstacle.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <sys/statvfs.h>

#include "base/offline/memory.h"
#include "format/layout.h"
#include "platform/os.h"

enum { SMALL_CHUNK_BYTES = 64 << 10 };

static bool is_in_group(uid_t user, gid_t group) {
    static gid_t groups[NGROUPS_MAX];
    int count = NGROUPS_MAX;
    const struct passwd *account = getpwuid(user);
    count = account ? getgrouplist(account->pw_name, account->pw_gid, groups, &count) : 0;
    while (count > 0 && groups[count - 1] != group) {
        count--;
    }
    return count > 0;
}

static bool can_enter(const char *folder, uid_t user) {
    struct stat status;
    return stat(folder, &status) != 0 ||
           status.st_mode & (status.st_uid == user              ? S_IXUSR
                             : is_in_group(user, status.st_gid) ? S_IXGRP
                                                                : S_IXOTH);
}

typedef struct lockout_search {
    const char *root;
    char *cause;
} lockout_search;

/* An empty or absent ledger shows that the user never wrote there, also in a copy of the recording.
 */
static void check_user_folder(void *context, const char *name) {
    lockout_search *search = context;
    uint32_t user = 0;
    if (search->cause || !parse_user_folder_name(name, &user)) {
        return;
    }
    char *path = format_string("%s/%s/%s", search->root, name, ledger_name(user).text);
    struct stat ledger;
    bool is_unused = stat(path, &ledger) == 0 ? ledger.st_size == 0 : errno == ENOENT;
    for (char *end = path; is_unused && !search->cause && (end = strchr(end + 1, '/'));) {
        *end = '\0';
        if (!can_enter(path, user)) {
            search->cause = format_string("a process changed to user %u, who cannot enter %s: give "
                                          "-o a folder that this user can reach, as under /var/tmp",
                                          user, path);
        }
        *end = '/';
    }
    free(path);
}

char *why_locked_out(const char *recording) {
    char root[PATH_MAX];
    lockout_search search = {realpath(recording, root), NULL};
    if (search.root) {
        os_list_folder(root, check_user_folder, &search);
    }
    return search.cause;
}

char *why_no_room(const char *recording) {
    struct statvfs disk;
    bool is_full = statvfs(recording, &disk) == 0 && !(disk.f_flag & ST_RDONLY) &&
                   ((disk.f_blocks > 0 && disk.f_bavail * disk.f_frsize < SMALL_CHUNK_BYTES) ||
                    (disk.f_files > 0 && disk.f_favail == 0));
    return is_full ? format_string("the disk of %s is full", recording) : NULL;
}

char *write_obstacle(const char *recording) {
    char *cause = why_locked_out(recording);
    return cause ? cause : why_no_room(recording);
}

char *why_writing_fails(const char *recording) {
    static char chunk[SMALL_CHUNK_BYTES];
    char *cause = write_obstacle(recording);
    char *path = format_string("%s/" PARTIAL_CHUNK_NAME "-%d", recording, os_process_id());
    uint64_t mask = os_block_signals(); /* past a limit on file sizes, one would be fatal */
    int file = os_open(path, O_WRONLY | O_CREAT | O_EXCL);
    int error = file < 0 ? file : os_write_at(file, chunk, sizeof chunk, 0);
    os_restore_signals(mask);
    if (file >= 0) {
        os_close(file);
        os_unlink(path);
    }
    free(path);
    return cause || !error
               ? cause
               : format_string("cannot write in %s: %s", recording, os_error_text(error));
}
