#include "platform/tracing/machine.h"

#ifdef __aarch64__

#include <elf.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <ucontext.h>

#include "platform/arch.h"

enum { CALL_NUMBER = 8, CALL_LENGTH = 4, FRAME_POINTER = 29, LINK = 30 };

const int machine_vector_kinds[2] = {NT_ARM_SVE, NT_PRFPREG};

uintptr_t machine_pc(const general_registers *registers) {
    return registers->pc;
}

uintptr_t machine_sp(const general_registers *registers) {
    return registers->sp;
}

unsigned machine_numbered_registers(const general_registers *registers,
                                    uint64_t values[MAX_NUMBERED_REGISTERS]) {
    memcpy(values, registers->regs, sizeof registers->regs);
    values[LINK] = arch_without_signature(values[LINK]);
    values[LINK + 1] = registers->sp;
    return LINK + 2;
}

static bool is_system_call_at(int tid, uintptr_t address) {
    const uint32_t instruction = 0xd4000001;
    return (uint32_t)ptrace(PTRACE_PEEKTEXT, tid, address, NULL) == instruction;
}

/* Here the kernel steps back to the call before the stop. If the call fails instead, its result
 * takes the place of the first argument, which only /proc still knew. */
waiting_call machine_resume_call(int tid, general_registers *registers,
                                 const waiting_call *before) {
    unsigned long long *x = registers->regs;
    long number = (long)x[CALL_NUMBER];
    bool has_left = is_system_call_at(tid, registers->pc - CALL_LENGTH);
    if (has_left && (long)x[0] == -EINTR && call_may_begin_again(number) &&
        before->number == number && before->pc == registers->pc && before->sp == registers->sp &&
        before->arguments[1] == x[1]) {
        x[0] = before->arguments[0];
        registers->pc -= CALL_LENGTH;
    }
    bool is_waiting = is_system_call_at(tid, registers->pc);
    return (waiting_call){.number = is_waiting || has_left ? number : NO_CALL,
                          .is_waiting = is_waiting,
                          .arguments = {x[0], x[1], x[2], x[3]}};
}

void machine_begin_wait_again(general_registers *registers) {
    (void)registers;
}

#define TEXT_OF(number) #number
#define NUMBER(name) "#" TEXT_OF(name)

/* clang-format off */
__asm__(".pushsection .rodata\n"
        ".balign 4\n"
        ".globl machine_stub, machine_stub_done, machine_stub_end\n"
        ".hidden machine_stub, machine_stub_done, machine_stub_end\n"
        "machine_stub:\n"
        "    blr x20\n"
        "    mov x24, x0\n"
        "    ldr w20, [x24]\n"
        "    mov x0, x21\n"
        "    mov x1, x22\n"
        "    mov x2, x23\n"
        "    blr x19\n"
        "    mov x19, x0\n"
        "    str w20, [x24]\n"
        "    mov x8, " NUMBER(SYS_gettid) "\n"
        "    svc 0\n"
        "    mov x1, x0\n"
        "    mov x8, " NUMBER(SYS_getpid) "\n"
        "    svc 0\n"
        "    mov x2, " NUMBER(STUB_SIGNAL) "\n"
        "    mov x8, " NUMBER(SYS_tgkill) "\n"
        "    svc 0\n"
        "machine_stub_done:\n"
        "    mov x8, " NUMBER(SYS_rt_sigreturn) "\n"
        "    svc 0\n"
        "machine_stub_end:\n"
        ".popsection");
/* clang-format on */

/* It has the lower 128 bits of each vector register. */
size_t machine_fill_frame(int tid, const thread_registers *saved, uint64_t mask, uintptr_t address,
                          uint8_t frame[MACHINE_FRAME_SIZE]) {
    (void)address;
    struct user_fpsimd_struct old = {0};
    ptrace(PTRACE_GETREGSET, tid, NT_PRFPREG, &(struct iovec){&old, sizeof old});
    struct fpsimd_context vectors = {{FPSIMD_MAGIC, sizeof vectors}, old.fpsr, old.fpcr, {0}};
    memcpy(vectors.vregs, old.vregs, sizeof vectors.vregs);
    ucontext_t context = {.uc_stack.ss_flags = SS_ONSTACK | SS_DISABLE, /* invalid, so it is kept */
                          .uc_mcontext = {.sp = saved->general.sp,
                                          .pc = saved->general.pc,
                                          .pstate = saved->general.pstate}};
    memcpy(context.uc_mcontext.regs, saved->general.regs, sizeof context.uc_mcontext.regs);
    memcpy(context.uc_mcontext.__reserved, &vectors, sizeof vectors);
    memcpy(&context.uc_sigmask, &mask, sizeof mask);
    memcpy(frame + sizeof(siginfo_t), &context, sizeof context);
    return sizeof(siginfo_t) + sizeof context;
}

void machine_enter_stub(general_registers *registers, const stub_call *call) {
    const unsigned long long branch_kind = 3 << 10;
    registers->pstate &= ~branch_kind;
    registers->pc = call->stub;
    registers->sp = call->frame;
    registers->regs[FRAME_POINTER] = 0;
    registers->regs[19] = call->function;
    registers->regs[20] = call->errno_function;
    memcpy(&registers->regs[21], call->arguments, sizeof call->arguments);
}

uintptr_t machine_stub_result(const general_registers *registers) {
    return registers->regs[19];
}

#endif
