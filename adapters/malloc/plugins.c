/* Two kinds of look-up find libc's malloc and free before the hooks: those of a plug-in that is
 * loaded with RTLD_DEEPBIND, and those in a handle of libc, as foreign function interfaces make. */
#include <errno.h>
#include <stdatomic.h>
#include <tenure_host.h>

#include "adapters/malloc/hooks.h"
#include "adapters/python/adapter.h"

/* Only the function that a hook calls is replaced by it, so the caller keeps its allocator. */
static void redirect_to_hook(const char *name, void *called) {
    libc_redirect_look_ups((redirection){name, called, libc_exported_function(&next, name)});
}

#define REDIRECT(name) redirect_to_hook(#name, next.name);
#define REDIRECT_OPERATOR(name, basic_name) \
    redirect_to_hook(#name, libc_exported_function(next.malloc, #name));

/* A second thread does not wait for the first, since it may hold the loader's lock. tenure's own
 * calls are left alone. */
__attribute__((noinline)) static void redirect_once(const void *caller) {
    static atomic_flag has_begun = ATOMIC_FLAG_INIT;
    int saved_errno = errno;
    set_up_adapter();
    if (malloc_heap && !was_loaded_late() && !tenure_is_silenced() &&
        !share_a_module(tenure_last_error(), caller) && !share_a_module(&next, caller) &&
        !atomic_flag_test_and_set(&has_begun)) {
        MEMORY_HOOKS(REDIRECT)
        REDIRECT(calloc)
        NEW_FORMS(REDIRECT_OPERATOR)
        DELETE_FORMS(REDIRECT_OPERATOR)
    }
    errno = saved_errno;
}

/* This must end in a jump, since dlopen's search path depends on its caller. */
INTERPOSED void *dlopen(const char *name, int flags) {
    if (flags & RTLD_DEEPBIND || (name && strstr(name, "libc.so"))) {
        redirect_once(CALLER);
    }
    python_note_dlopen(CALLER);
    return NEXT(dlopen)(name, flags);
}
