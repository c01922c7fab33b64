/* Building and installing seccomp filters. */
#ifndef SECCOMP_H
#define SECCOMP_H

#include "host.h"
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define RETURN(action) BPF_STMT(BPF_RET | BPF_K, action)
#define RETURN_IF(value, action) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, 1), RETURN(action)
#define PROGRAM(rules) (&(struct sock_fprog){COUNT(rules), rules})

static inline bool has_seccomp(void) {
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, NULL) == -1 && errno == EFAULT;
}

static inline void install_filter(const struct sock_fprog *program) {
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, program) == 0);
}

static inline void answer_call(unsigned number, unsigned action) {
    struct sock_filter rules[] = {LOAD(nr), RETURN_IF(number, action), RETURN(SECCOMP_RET_ALLOW)};
    install_filter(PROGRAM(rules));
}

static inline void kill_for(unsigned number) {
    answer_call(number, SECCOMP_RET_KILL_PROCESS);
}

#endif
