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

/* Whether what the expression allocates passes any hook of tenure's. It is not counted. */
#define REACHES_HOOKS(expression)                   \
    UNCOUNTED(({                                    \
        uint64_t untouched = tenure_ignore_begin(); \
        (expression);                               \
        tenure_ignore_begin() != untouched;         \
    }))
