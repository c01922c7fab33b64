/* For an adapter whose allocator may draw on another that is recorded too. */
#pragma once

#include <tenure.h>

/* The call's result. What it allocates is not counted. */
#define UNCOUNTED(call)                         \
    ({                                          \
        uint64_t token = tenure_ignore_begin(); \
        __auto_type result = (call);            \
        tenure_ignore_end(token);               \
        result;                                 \
    })
