/* Starts the recording when the library is preloaded. The options come from TENURE_OPTIONS. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "adapters/malloc/interpose.h"

void set_up_adapter(void) {
    static bool has_begun;
    if (!has_begun) {
        int saved_errno = errno;
        has_begun = true;
        find_next_allocator();
        find_next_process_calls();
        find_next_operators();
        malloc_heap = tenure_heap_open("malloc", NULL);
        tenure_start_early();
        errno = saved_errno;
    }
}

static void note_quick_exit(void) {
    tenure_process_ending(TENURE_ENDING_EXIT);
}

/* Not even a closed pipe on standard error may end the host. */
static void complain(void) {
    sigset_t fatal;
    sigset_t before;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    if (dprintf(STDERR_FILENO, "tenure: not recording %s: %s\n", program_invocation_short_name,
                tenure_last_error()) < 0) {
        sigtimedwait(&fatal, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

__attribute__((constructor)) static void start_recording(void) {
    int saved_errno = errno;
    set_up_adapter();
    if (tenure_start(NULL) == TENURE_OK) {
        at_quick_exit(note_quick_exit);
    } else {
        complain();
    }
    errno = saved_errno;
}
