/* What a seccomp filter's program would do to a system call. One thread at a time may ask. */
#pragma once

#include <linux/filter.h>
#include <stdbool.h>
#include <stddef.h>

#include "platform/system_calls.h"

typedef struct own_call {
    const char *name;
    uint32_t number;
    bool may_fail;           /* tenure goes on if the filter returns an error */
    uint32_t first_argument; /* 0 if it varies */
} own_call;

/* These turn the lists of system_calls.h into entries. */
#define NEEDED_CALL(name) {#name, SYS_##name, false, 0},
#define WANTED_CALL(name, ...) {#name, SYS_##name, true, __VA_ARGS__ + 0},

/* The first that the program is not certain to allow, or NULL. It has 1 to BPF_MAXINSNS steps. */
const own_call *filter_forbidden_call(const struct sock_fprog *program, const own_call *calls,
                                      size_t count);
