/* Preloaded into tenure, it kills that just after its call of ptrace with the number $DIE_AT. */
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>

long ptrace(long request, long thread, void *address, void *data) {
    static long calls;
    long result =
        ((__typeof__(ptrace) *)dlsym(RTLD_NEXT, "ptrace"))(request, thread, address, data);
    if (++calls == strtol(getenv("DIE_AT") ?: "", NULL, 10)) {
        raise(SIGKILL);
    }
    return result;
}
