/* Starts the recording when the library is preloaded. The options come from TENURE_OPTIONS. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <tenure_host.h>

#include "adapters/malloc/environment.h"
#include "adapters/malloc/hooks.h"
#include "adapters/python/adapter.h"
#include "allocators/allocator.h"

extern void __asan_init(void) __attribute__((weak));
extern void __tsan_init(void) __attribute__((weak));
extern void __msan_init(void) __attribute__((weak));
extern void __lsan_init(void) __attribute__((weak));

/* These call malloc while they set up, when the libc functions that they intercept still crash. */
static bool has_sanitizer(void) {
    /* One that GCC linked in exports none of its own names. */
    return __asan_init || __tsan_init || __msan_init || __lsan_init ||
           share_a_module(LIBC_TLS_LOOKUP, (const void *)getauxval(AT_PHDR));
}

void begin_sampling(void) {
    if (!malloc_heap && !has_sanitizer()) {
        malloc_heap = tenure_heap_open("malloc", NULL);
        if (!was_loaded_late()) {
            inherit_silence();
            tenure_start_early();
        }
    }
}

#define FIND(name) FIND_NEXT(name);

void set_up_adapter(void) {
    static bool has_begun;
    if (!has_begun) {
        int saved_errno = errno;
        has_begun = true;
        C_HOOKS(FIND)
        TRY_LOCKS(FIND)
        note_next_allocator();
        find_next_operators();
        begin_sampling();
        if (malloc_heap && !tenure_is_silenced() && !was_loaded_late()) {
            hook_allocator_extensions();
        }
        set_tracer_for_malloc(malloc_heap, next.malloc);
        errno = saved_errno;
    }
}

static void note_quick_exit(void) {
    tenure_process_ending(TENURE_ENDING_EXIT);
}

static void note_exit_begins(void *unused) {
    (void)unused;
    tenure_process_ending(TENURE_ENDING_SOON);
}

/* A return from main calls exit past its hook. Its first step is to run these. */
static void watch_return_from_main(void) {
    uint64_t token = tenure_ignore_begin();
    LIBC_AT_THREAD_EXIT(note_exit_begins, &malloc_heap);
    tenure_ignore_end(token);
}

/* Not even a closed pipe on standard error may end the host. */
static void complain(const char *cause) {
    sigset_t fatal;
    sigset_t before;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    if (dprintf(STDERR_FILENO, "tenure: not recording %s: %s\n", program_invocation_short_name,
                cause) < 0) {
        sigtimedwait(&fatal, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static bool start_recording(void) {
    set_up_adapter();
    inherit_silence(); /* the first hook can come before libc has the environment */
    tenure_options options = TENURE_OPTIONS_INIT;
    options.lasts_until_exit = true;
    tenure_status status = has_sanitizer() ? TENURE_NOT_RECORDING : tenure_start(&options);
    if (status == TENURE_OK) {
        at_quick_exit(note_quick_exit);
        watch_return_from_main();
        python_start();
    } else if (has_sanitizer()) {
        complain("it was built with a sanitizer, which has its own malloc");
        note_escape(program_invocation_name, ESCAPE_SANITIZER);
    } else if (status != TENURE_NOT_RECORDING && !tenure_is_silenced()) {
        complain(tenure_last_error());
    }
    prepare_for_exec();
    return status == TENURE_OK;
}

__attribute__((constructor)) static void set_up_library(void) {
    int saved_errno = errno;
    offer_attachment(!was_loaded_late() && start_recording());
    errno = saved_errno;
}
