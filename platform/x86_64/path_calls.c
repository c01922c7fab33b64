/* Newer processors have only the *at forms of these calls. On x86-64, users' seccomp filters may
 * allow only the forms below. */
#include "platform/os.h"
#include "platform/system_calls.h"

#ifdef __x86_64__

int os_access(const char *path, int mode) {
    /* The call goes by the real user, so it has no answer for a set-uid process. */
    return SYSTEM_CALL(getuid, 0) == SYSTEM_CALL(geteuid, 0)
               ? (int)SYSTEM_CALL(access, (long)path, mode)
               : 0;
}

int os_rename(const char *from, const char *to) {
    return (int)SYSTEM_CALL(rename, (long)from, (long)to);
}

int os_unlink(const char *path) {
    return (int)SYSTEM_CALL(unlink, (long)path);
}

int os_mkdir(const char *path, unsigned mode) {
    return (int)SYSTEM_CALL(mkdir, (long)path, mode);
}

int os_chmod(const char *path, unsigned mode) {
    return (int)SYSTEM_CALL(chmod, (long)path, mode);
}

int os_rmdir(const char *path) {
    return (int)SYSTEM_CALL(rmdir, (long)path);
}

int os_chown(const char *path, uint32_t user) {
    return (int)SYSTEM_CALL(lchown, (long)path, user, -1);
}

long os_read_link(const char *path, char target[OS_PATH_MAX]) {
    long length = SYSTEM_CALL(readlink, (long)path, (long)target, OS_PATH_MAX - 1);
    target[length > 0 ? length : 0] = '\0';
    return length;
}

#endif
