#include "platform/fault_guard.h"

#include <setjmp.h>
#include <signal.h>

#include "platform/os.h"

static sigjmp_buf *volatile landing;

static void leave_call(int signal) {
    (void)signal;
    if (!landing) {
        __builtin_trap();
    }
    siglongjmp(*landing, 1);
}

static void catch_faults(void) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGABRT};
    uint64_t blocked = os_block_signals();
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        sigaction(faults[i], &(struct sigaction){.sa_handler = leave_call, .sa_flags = SA_NODEFER},
                  NULL);
        blocked &= ~(UINT64_C(1) << (faults[i] - 1));
    }
    os_restore_signals(blocked);
}

bool survives_call(void (*call)(void *context), void *context) {
    static bool is_catching;
    if (!is_catching) {
        is_catching = true;
        catch_faults();
    }
    sigjmp_buf here;
    if (sigsetjmp(here, false) != 0) {
        landing = NULL;
        return false;
    }
    landing = &here;
    call(context);
    landing = NULL;
    return true;
}
