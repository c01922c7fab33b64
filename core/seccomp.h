/* What a seccomp filter would do to the system calls that tenure makes. */
#pragma once

#include <linux/filter.h>
#include <stdbool.h>

typedef enum filter_effect {
    FILTER_FORBIDS, /* also if that cannot be told for certain */
    FILTER_ALLOWS_RECORDING,
    FILTER_ALLOWS_THREAD, /* the background thread too */
} filter_effect;

/* `program` may be any address. Call under the control lock. */
filter_effect seccomp_filter_effect(const struct sock_fprog *program);

/* The filters that are installed, or about to be. Children of fork inherit the counts with them. */
extern _Atomic unsigned seccomp_filters_by_effect[FILTER_ALLOWS_THREAD + 1];

/* Through a call that tenure sees. */
bool host_has_installed_filter(void);
