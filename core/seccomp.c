#include "core/seccomp.h"

#include <linux/audit.h>
#include <linux/seccomp.h>
#include <string.h>
#include <tenure_host.h>

#include "platform/lock.h"
#include "platform/os.h"
#include "platform/system_calls.h"

typedef struct own_call {
    uint32_t number;
    bool may_fail;           /* the recording goes on if the filter returns an error */
    uint32_t first_argument; /* 0 if it varies */
} own_call;

#define NEEDED(name) {SYS_##name, false, 0},
#define WANTED(name, ...) {SYS_##name, true, __VA_ARGS__ + 0},

static const own_call recording_calls[] = {RECORDING_CALLS(NEEDED, WANTED)};
static const own_call thread_calls[] = {BACKGROUND_THREAD_CALLS(NEEDED, WANTED)};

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

static bool allows_all(const struct sock_fprog *program, const own_call *calls, size_t count) {
    while (count > 0 && allows(program, &calls[count - 1])) {
        count--;
    }
    return count == 0;
}

#define ALLOWS_ALL(program, calls) allows_all(program, calls, sizeof(calls) / sizeof *(calls))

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
