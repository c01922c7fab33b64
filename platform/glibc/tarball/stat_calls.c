/* Before 2.33, these were no functions of libc.so. packaging/tarball.sh makes a library of them. */
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

static int status_at(int folder, const char *path, void *status, int flags) {
    return (int)syscall(SYS_newfstatat, folder, path, status, flags);
}

/* Under other names, since the headers may define them inline. */
#define DEFINE(name, parameters, ...)                                                \
    int own_##name parameters __asm__(#name);                                        \
    int own_##name##64 parameters __asm__(#name "64") __attribute__((alias(#name))); \
    int own_##name parameters {                                                      \
        return status_at(__VA_ARGS__);                                               \
    }

DEFINE(stat, (const char *path, void *status), AT_FDCWD, path, status, 0)
DEFINE(lstat, (const char *path, void *status), AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW)
DEFINE(fstat, (int file, void *status), file == AT_FDCWD ? -1 : file, "", status, AT_EMPTY_PATH)
DEFINE(fstatat, (int folder, const char *path, void *status, int flags), folder, path, status,
       flags)
