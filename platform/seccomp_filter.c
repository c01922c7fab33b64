#include "platform/seccomp_filter.h"

#include <linux/audit.h>
#include <linux/seccomp.h>
#include <string.h>

/* The accumulator before an instruction, over all the ways that lead there. The other registers
 * count as unknown, and so do most arguments: a jump that depends on them goes both ways. */
typedef struct accumulator {
    enum { UNREACHED, KNOWN, UNKNOWN } state;
    uint32_t value;
} accumulator;

static accumulator before[BPF_MAXINSNS]; /* too large for the host's stack */

static accumulator load(uint32_t offset, const own_call *call) {
    switch (offset) {
    case offsetof(struct seccomp_data, nr):
        return (accumulator){KNOWN, call->number};
    case offsetof(struct seccomp_data, arch):
        return (accumulator){KNOWN, ARCH_AUDIT};
    case offsetof(struct seccomp_data, args):
        return (accumulator){call->first_argument ? KNOWN : UNKNOWN, call->first_argument};
    case offsetof(struct seccomp_data, args) + sizeof(uint32_t):
        return (accumulator){call->first_argument ? KNOWN : UNKNOWN, 0};
    default:
        return (accumulator){UNKNOWN, 0};
    }
}

static accumulator compute(struct sock_filter step, accumulator held, const own_call *call) {
    switch (step.code) {
    case BPF_LD | BPF_W | BPF_ABS:
        return load(step.k, call);
    case BPF_ALU | BPF_AND | BPF_K:
        return (accumulator){held.state, held.value & step.k};
    default:
        return (accumulator){UNKNOWN, 0};
    }
}

static bool may_branch(struct sock_filter step, accumulator held, bool way) {
    if (held.state == UNKNOWN || BPF_SRC(step.code) == BPF_X) {
        return true;
    }
    switch (BPF_OP(step.code)) {
    case BPF_JEQ:
        return (held.value == step.k) == way;
    case BPF_JGT:
        return (held.value > step.k) == way;
    case BPF_JGE:
        return (held.value >= step.k) == way;
    default:
        return ((held.value & step.k) != 0) == way;
    }
}

/* The kernel refuses a program that runs past its end. */
static void reach(size_t index, accumulator held) {
    if (index < BPF_MAXINSNS) {
        accumulator *there = &before[index];
        bool agrees =
            there->state == UNREACHED || (there->state == KNOWN && there->value == held.value);
        *there = agrees ? held : (accumulator){UNKNOWN, 0};
    }
}

/* An error number of 0 would feign success. */
static bool is_harmless(struct sock_filter step, const own_call *call) {
    uint32_t action = step.k & SECCOMP_RET_ACTION_FULL;
    return BPF_RVAL(step.code) == BPF_K &&
           (action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG ||
            (action == SECCOMP_RET_ERRNO && call->may_fail && (step.k & SECCOMP_RET_DATA)));
}

/* One pass is enough, since jumps only go forward. */
static bool allows(const struct sock_fprog *program, const own_call *call) {
    memset(before, 0, program->len * sizeof *before);
    before[0].state = UNKNOWN;
    for (size_t i = 0; i < program->len; i++) {
        struct sock_filter step = program->filter[i];
        accumulator held = before[i];
        if (held.state == UNREACHED) {
            continue;
        }
        if (BPF_CLASS(step.code) == BPF_RET) {
            if (!is_harmless(step, call)) {
                return false;
            }
        } else if (step.code == (BPF_ALU | BPF_DIV | BPF_X)) {
            return false; /* a division by zero kills */
        } else if (BPF_CLASS(step.code) != BPF_JMP) {
            reach(i + 1, compute(step, held, call));
        } else if (BPF_OP(step.code) == BPF_JA) {
            reach(i + 1 + step.k, held);
        } else {
            if (may_branch(step, held, true)) {
                reach(i + 1 + step.jt, held);
            }
            if (may_branch(step, held, false)) {
                reach(i + 1 + step.jf, held);
            }
        }
    }
    return true;
}

const own_call *filter_forbidden_call(const struct sock_fprog *program, const own_call *calls,
                                      size_t count) {
    for (const own_call *each = calls; each < calls + count; each++) {
        if (!allows(program, each)) {
            return each;
        }
    }
    return NULL;
}
