#include "core/seccomp.h"

#include <tenure_host.h>

#include "platform/lock.h"
#include "platform/os.h"
#include "platform/seccomp_filter.h"

static const own_call recording_calls[] = {RECORDING_CALLS(NEEDED_CALL, WANTED_CALL)};
static const own_call thread_calls[] = {BACKGROUND_THREAD_CALLS(NEEDED_CALL, WANTED_CALL)};

#define ALLOWS_ALL(program, calls) \
    (!filter_forbidden_call(program, calls, sizeof(calls) / sizeof *(calls)))

static bool is_readable(const void *start, size_t size) {
    for (size_t offset = 0; offset < size; offset += ARCH_MIN_PAGE_SIZE) {
        if (!os_is_readable((uintptr_t)start + offset)) {
            return false;
        }
    }
    return os_is_readable((uintptr_t)start + size - sizeof(uint64_t));
}

filter_effect seccomp_filter_effect(const struct sock_fprog *program) {
    assert(lock_is_held(LOCK_CONTROL));
    if (!is_readable(program, sizeof *program) || program->len == 0 ||
        program->len > BPF_MAXINSNS ||
        !is_readable(program->filter, program->len * sizeof *program->filter) ||
        !ALLOWS_ALL(program, recording_calls)) {
        return FILTER_FORBIDS;
    }
    return ALLOWS_ALL(program, thread_calls) ? FILTER_ALLOWS_THREAD : FILTER_ALLOWS_RECORDING;
}

_Atomic unsigned seccomp_filters_by_effect[FILTER_ALLOWS_THREAD + 1];

bool host_has_installed_filter(void) {
    return tenure_is_silenced() || seccomp_filters_by_effect[FILTER_ALLOWS_RECORDING] > 0 ||
           seccomp_filters_by_effect[FILTER_ALLOWS_THREAD] > 0;
}

bool tenure_is_silenced(void) {
    return seccomp_filters_by_effect[FILTER_FORBIDS] > 0;
}
