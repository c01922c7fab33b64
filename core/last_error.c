#include "core/last_error.h"

#include <stdarg.h>
#include <stdio.h>

#include "platform/lock.h"

static char message[512];
static timed_lock writing;

tenure_status fail_with(tenure_status status, const char *format, ...) {
    if (lock_try(&writing, LOCK_LAST_ERROR)) { /* of two failures at once, either will do */
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(message, sizeof message - 1, format, arguments);
        va_end(arguments);
        lock_release(&writing);
    }
    return status;
}

tenure_status explain(tenure_status status) {
    switch (status) {
    case TENURE_BUSY:
        return fail_with(status, "tenure is busy on this thread, or stuck on another");
    case TENURE_NOT_RECORDING:
        return fail_with(status, "this process is not being recorded");
    case TENURE_NO_MEMORY:
        return fail_with(status, "there is no memory for tenure's tables");
    default:
        return status;
    }
}

const char *tenure_last_error(void) {
    return message;
}
