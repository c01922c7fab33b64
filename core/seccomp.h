/* What a seccomp filter would do to the system calls that tenure makes. */
#pragma once

#include <linux/filter.h>

typedef enum filter_leeway {
    LEEWAY_NONE, /* also if that cannot be told for certain */
    LEEWAY_TO_RECORD,
    LEEWAY_FOR_A_THREAD, /* as well */
} filter_leeway;

/* `program` may be any address. Call under the control lock. */
filter_leeway seccomp_program_leeway(const struct sock_fprog *program);

/* The filters that are installed, or about to be. Children of fork inherit the counts with them. */
extern _Atomic unsigned seccomp_filters_by_leeway[LEEWAY_FOR_A_THREAD + 1];
