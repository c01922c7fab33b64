#include "format/running_mark.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

#include "format/layout.h"
#include "platform/os.h"

typedef struct lease {
    int64_t until_unix_ns;
    uint64_t pid_namespace;
} lease;

static bool is_locked(int file) {
    return os_flock(file, LOCK_SH | LOCK_NB) == -EWOULDBLOCK;
}

static int open_mark(int folder) {
    return os_open_in(folder, RUNNING_MARK_NAME, O_RDWR | O_CREAT | O_NOFOLLOW);
}

void *running_mark_take(int folder, int64_t lease_ns) {
    int file = open_mark(folder);
    if (file < 0) {
        return NULL;
    }
    void *mapping =
        os_flock(file, LOCK_EX | LOCK_NB) == 0 ? os_map_file_unreadable(file, NULL) : NULL;
    os_close(file);
    file = open_mark(folder);
    if (file < 0) {
        return mapping;
    }
    if (mapping && !is_locked(file)) {
        os_unmap(mapping, os_page_size());
        mapping = NULL;
    }
    if (mapping) {
        os_truncate(file, 0); /* an earlier try may have met a reader's lock, and left a lease */
    } else {
        lease renewed = {os_wall_ns() + lease_ns, process_own_pid_namespace()};
        os_write_at(file, &renewed, sizeof renewed, 0);
    }
    os_close(file);
    return mapping;
}

mark_state running_mark_in(const char *folder) {
    char path[OS_PATH_MAX];
    os_join_path(path, folder, RUNNING_MARK_NAME);
    int file = os_open(path, O_RDONLY | O_NOFOLLOW);
    if (file < 0) {
        return MARK_ABSENT;
    }
    lease found = {0};
    bool is_held = is_locked(file) || (os_read_at(file, &found, sizeof found, 0) == sizeof found &&
                                       os_wall_ns() < found.until_unix_ns &&
                                       found.pid_namespace != process_own_pid_namespace());
    os_close(file);
    return is_held ? MARK_HELD : MARK_NOT_HELD;
}
