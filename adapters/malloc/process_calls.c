/* The calls by which a process ends, starts a thread, or changes who and where it is. */
#include <tenure_host.h>

#include "adapters/malloc/hooks.h"

/* Exit. These may run in a signal handler, or in a child of vfork. */

INTERPOSED void interposed_exit(int status) __asm__("exit");
void interposed_exit(int status) {
    set_up_adapter();
    tenure_process_ending(TENURE_ENDING_SOON);
    ((void (*)(int))next.exit)(status); /* not as noreturn, so that it is jumped to */
}

INTERPOSED void _exit(int status) {
    set_up_adapter();
    tenure_process_ending(TENURE_ENDING_EXIT);
    next._exit(status);
    __builtin_unreachable();
}

INTERPOSED void _Exit(int status) {
    _exit(status);
}

/* Its parent leaves by libc's own _exit, which cannot be interposed. */
INTERPOSED int daemon(int keeps_directory, int keeps_streams) {
    set_up_adapter();
    tenure_process_ending(TENURE_ENDING_EXIT);
    int result = next.daemon(keeps_directory, keeps_streams);
    if (result != 0) {
        tenure_process_ending(TENURE_ENDING_CALLED_OFF);
    }
    return result;
}

/* Threads */

/* 0 if the program brings its own stack, which is then part of another heap. */
static size_t stack_size_for(const pthread_attr_t *attributes) {
    pthread_attr_t defaults;
    pthread_attr_init(&defaults);
    void *start = NULL;
    size_t size = 0;
    pthread_attr_getstack(attributes ? attributes : &defaults, &start, &size);
    bool is_own = (uintptr_t)start + size != 0;
    pthread_attr_getstacksize(attributes ? attributes : &defaults, &size);
    pthread_attr_destroy(&defaults);
    return is_own ? 0 : size;
}

INTERPOSED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                              void *(*body)(void *), void *argument) {
    set_up_adapter();
    size_t stack_size = stack_size_for(attributes);
    int error = next.pthread_create(thread, attributes, body, argument);
    if (!error) {
        tenure_record_thread(thread, stack_size, CALLER);
        tenure_thread_created();
    }
    return error;
}

/* libc starts it past the hook above. */
INTERPOSED int thrd_create(thrd_t *thread, thrd_start_t body, void *argument) {
    set_up_adapter();
    int result = next.thrd_create(thread, body, argument);
    if (result == thrd_success) {
        tenure_record_thread(thread, stack_size_for(NULL), CALLER);
        tenure_thread_created();
    }
    return result;
}

/* A change that can be undone is left alone: root must not write in another user's folder. */
static void hand_over_if_final(uid_t real, uid_t effective, uid_t saved) {
    if (!tenure_is_silenced() && geteuid() == 0 && real == effective && real == saved &&
        real != 0 && real != (uid_t)-1) {
        tenure_hand_over(real);
    }
}

/* The kernel allows the first two only to a process with one thread. glibc repeats the others on
 * every thread, and aborts if the results differ, as they do once the host has set its own
 * capabilities. */
#define WITHOUT_BACKGROUND(name, parameters, arguments, ...) \
    INTERPOSED int name parameters {                         \
        set_up_adapter();                                    \
        await_detaching_thread();                            \
        tenure_background_pause();                           \
        __VA_ARGS__;                                         \
        int result = next.name arguments;                    \
        tenure_background_resume();                          \
        return result;                                       \
    }

WITHOUT_BACKGROUND(unshare, (int flags), (flags))
WITHOUT_BACKGROUND(setns, (int file, int kind), (file, kind))
WITHOUT_BACKGROUND(setuid, (uid_t id), (id), hand_over_if_final(id, id, id))
WITHOUT_BACKGROUND(seteuid, (uid_t id), (id))
WITHOUT_BACKGROUND(setreuid, (uid_t real, uid_t effective), (real, effective),
                   hand_over_if_final(real, effective, effective))
WITHOUT_BACKGROUND(setresuid, (uid_t real, uid_t effective, uid_t saved), (real, effective, saved),
                   hand_over_if_final(real, effective, saved))
WITHOUT_BACKGROUND(setgid, (gid_t id), (id))
WITHOUT_BACKGROUND(setegid, (gid_t id), (id))
WITHOUT_BACKGROUND(setregid, (gid_t real, gid_t effective), (real, effective))
WITHOUT_BACKGROUND(setresgid, (gid_t real, gid_t effective, gid_t saved), (real, effective, saved))
WITHOUT_BACKGROUND(setgroups, (size_t count, const gid_t *groups), (count, groups))
WITHOUT_BACKGROUND(initgroups, (const char *user, gid_t group), (user, group))
