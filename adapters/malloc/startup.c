/* Starts the recording when the library is preloaded. The options come from TENURE_OPTIONS. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <tenure_host.h>
#include <tenure_paths.h>
#include <unistd.h>

#include "adapters/malloc/interpose.h"
#include "adapters/malloc/silence.h"
#include "allocators/glibc/tracer.h"

extern void __asan_init(void) __attribute__((weak));
extern void __tsan_init(void) __attribute__((weak));
extern void __msan_init(void) __attribute__((weak));
extern void __lsan_init(void) __attribute__((weak));
extern void *__tls_get_addr(void *) __attribute__((weak));

/* These call malloc while they set up, when the libc functions that they intercept still crash. */
static bool has_sanitizer(void) {
    /* One that GCC linked in exports none of its own names, but nothing else replaces this one. */
    return __asan_init || __tsan_init || __msan_init || __lsan_init ||
           share_a_module(__tls_get_addr, (const void *)getauxval(AT_PHDR));
}

static const char *refuse_search(void *unused) {
    (void)unused;
    return "the program's malloc is not glibc's";
}

void begin_sampling(void) {
    if (!malloc_heap && !has_sanitizer()) {
        malloc_heap = tenure_heap_open("malloc", NULL);
        inherit_silence();
        tenure_start_early();
    }
}

static void set_tracer(void) {
    tenure_tracer tracer = glibc_tracer;
    tracer.freeze = allocator_is_libc() ? tracer.freeze : refuse_search;
    tenure_heap_set_tracer(malloc_heap, &tracer);
}

void set_up_adapter(void) {
    static bool has_begun;
    if (!has_begun) {
        int saved_errno = errno;
        has_begun = true;
        find_next_allocator();
        find_next_locks();
        find_next_mappings();
        find_next_process_calls();
        find_next_restrictions();
        find_next_operators();
        begin_sampling();
        set_tracer();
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

/* A return from main reaches exit by an inner name. Its first step is to run these. */
static void watch_return_from_main(void) {
    extern int __cxa_thread_atexit_impl(void (*)(void *), void *, void *); /* NOLINT: glibc's */
    uint64_t token = tenure_ignore_begin();
    __cxa_thread_atexit_impl(note_exit_begins, NULL, &malloc_heap);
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

__attribute__((constructor)) static void start_recording(void) {
    int saved_errno = errno;
    set_up_adapter();
    inherit_silence(); /* the first hook can come before libc has the environment */
    tenure_options options = TENURE_OPTIONS_INIT;
    options.lasts_until_exit = true;
    if (has_sanitizer()) {
        complain("it was built with a sanitizer, which has its own malloc");
    } else if (tenure_start(&options) == TENURE_OK) {
        at_quick_exit(note_quick_exit);
        watch_return_from_main();
    } else if (!tenure_is_silenced()) {
        complain(tenure_last_error());
    }
    errno = saved_errno;
}
