/* This processor has only the *at forms of these calls. */
#include <fcntl.h>

#include "platform/os.h"
#include "platform/system_calls.h"

#ifdef __aarch64__

int os_access(const char *path, int mode) {
    /* The call goes by the real user, so it has no answer for a set-uid process. */
    return SYSTEM_CALL(getuid, 0) == SYSTEM_CALL(geteuid, 0)
               ? (int)SYSTEM_CALL(faccessat, AT_FDCWD, (long)path, mode)
               : 0;
}

int os_rename(const char *from, const char *to) {
    return os_rename_in(AT_FDCWD, from, to);
}

int os_unlink(const char *path) {
    return os_unlink_in(AT_FDCWD, path);
}

int os_mkdir(const char *path, unsigned mode) {
    return (int)SYSTEM_CALL(mkdirat, AT_FDCWD, (long)path, mode);
}

int os_chmod(const char *path, unsigned mode) {
    return (int)SYSTEM_CALL(fchmodat, AT_FDCWD, (long)path, mode);
}

int os_rmdir(const char *path) {
    return (int)SYSTEM_CALL(unlinkat, AT_FDCWD, (long)path, AT_REMOVEDIR);
}

int os_chown(const char *path, uint32_t user) {
    return (int)SYSTEM_CALL(fchownat, AT_FDCWD, (long)path, user, -1, AT_SYMLINK_NOFOLLOW);
}

long os_read_link(const char *path, char target[OS_PATH_MAX]) {
    long length = SYSTEM_CALL(readlinkat, AT_FDCWD, (long)path, (long)target, OS_PATH_MAX - 1);
    target[length > 0 ? length : 0] = '\0';
    return length;
}

#endif
