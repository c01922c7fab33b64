#include "platform/tracing/machine.h"

#ifdef __x86_64__

#include <cpuid.h>
#include <elf.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>

/* The kernel's own results, by which it restarts a call on the way back to the program. */
enum { RESTART = 512, RESTART_ALWAYS, RESTART_UNLESS_HANDLED, RESTART_WITH_REST = 516 };

const int machine_vector_kinds[2] = {NT_X86_XSTATE, NT_PRFPREG};

uintptr_t machine_pc(const general_registers *registers) {
    return registers->rip;
}

uintptr_t machine_sp(const general_registers *registers) {
    return registers->rsp;
}

unsigned machine_numbered_registers(const general_registers *registers,
                                    uint64_t values[MAX_NUMBERED_REGISTERS]) {
    const general_registers r = *registers;
    const uint64_t ordered[] = {r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8,
                                r.r9,  r.r10, r.r11, r.r12, r.r13, r.r14, r.r15, r.rip};
    memcpy(values, ordered, sizeof ordered);
    return sizeof ordered / sizeof *ordered;
}

static bool will_restart(const general_registers *registers) {
    long error = -(long)registers->rax;
    return (long)registers->orig_rax >= 0 && error >= RESTART && error <= RESTART_WITH_REST;
}

waiting_call machine_resume_call(int tid, general_registers *registers,
                                 const waiting_call *before) {
    (void)tid, (void)before;
    long number = (long)registers->orig_rax;
    if (number >= 0 && (long)registers->rax == -EINTR && call_may_begin_again(number)) {
        registers->rax = (unsigned long long)-RESTART_UNLESS_HANDLED;
    }
    return (waiting_call){
        .number = number < 0 ? NO_CALL : number,
        .is_waiting = will_restart(registers),
        .arguments = {registers->rdi, registers->rsi, registers->rdx, registers->r10},
    };
}

void machine_begin_wait_again(general_registers *registers) {
    if (will_restart(registers) && (long)registers->rax == -RESTART_WITH_REST) {
        registers->rax = (unsigned long long)-RESTART_UNLESS_HANDLED;
    }
}

#define TEXT_OF(number) #number
#define NUMBER(name) "$" TEXT_OF(name)

/* clang-format off */
__asm__(".pushsection .rodata\n"
        ".globl machine_stub, machine_stub_done, machine_stub_end\n"
        ".hidden machine_stub, machine_stub_done, machine_stub_end\n"
        "machine_stub:\n"
        "    call *%rbp\n"
        "    mov %rax, %r15\n"
        "    mov (%r15), %ebp\n"
        "    mov %r12, %rdi\n"
        "    mov %r13, %rsi\n"
        "    mov %r14, %rdx\n"
        "    call *%rbx\n"
        "    mov %rax, %rbx\n"
        "    mov %ebp, (%r15)\n"
        "    mov " NUMBER(SYS_getpid) ", %eax\n"
        "    syscall\n"
        "    mov %eax, %edi\n"
        "    mov " NUMBER(SYS_gettid) ", %eax\n"
        "    syscall\n"
        "    mov %eax, %esi\n"
        "    mov " NUMBER(STUB_SIGNAL) ", %edx\n"
        "    mov " NUMBER(SYS_tgkill) ", %eax\n"
        "    syscall\n"
        "machine_stub_done:\n"
        "    mov " NUMBER(SYS_rt_sigreturn) ", %eax\n"
        "    syscall\n"
        "machine_stub_end:\n"
        ".popsection");
/* clang-format on */

enum { LEGACY_SIZE = 512, HEADER_SIZE = 64, DESCRIPTION_AT = 464, VECTORS_AT = 1024 };

/* Only as far as the parts in use reach: the kernel refuses a frame with room for others that the
 * thread has no leave for. */
static size_t describe_vectors(uint8_t *vectors) {
    enum { LAYOUT_LEAF = 13, ALWAYS_THERE = 3 };
    uint64_t in_use = 0;
    memcpy(&in_use, vectors + LEGACY_SIZE, sizeof in_use);
    uint32_t size = LEGACY_SIZE + HEADER_SIZE;
    for (unsigned part = 2; part < 64; part++) {
        unsigned length = 0, offset = 0, unused = 0; /* NOLINT: one result */
        if (in_use >> part & 1) {
            __cpuid_count(LAYOUT_LEAF, part, length, offset, unused, unused);
        }
        size = offset + length > size ? offset + length : size;
    }
    uint32_t end_mark = FP_XSTATE_MAGIC2;
    struct _fpx_sw_bytes description = {
        FP_XSTATE_MAGIC1, size + (uint32_t)sizeof end_mark, in_use | ALWAYS_THERE, size, {0}};
    memcpy(vectors + DESCRIPTION_AT, &description, sizeof description);
    memcpy(vectors + size, &end_mark, sizeof end_mark);
    return description.extended_size;
}

size_t machine_fill_frame(int tid, const thread_registers *saved, uint64_t mask, uintptr_t address,
                          uint8_t frame[MACHINE_FRAME_SIZE]) {
    (void)tid;
    enum { CALL_LENGTH = 2, STACK_SEGMENT_SHIFT = 48 };
    general_registers old = saved->general;
    if (will_restart(&old)) { /* the return through a frame forgets how much time was left */
        old.rax = old.orig_rax;
        old.rip -= CALL_LENGTH;
    }
    const unsigned long long values[NGREG] = {[REG_R8] = old.r8,
                                              [REG_R9] = old.r9,
                                              [REG_R10] = old.r10,
                                              [REG_R11] = old.r11,
                                              [REG_R12] = old.r12,
                                              [REG_R13] = old.r13,
                                              [REG_R14] = old.r14,
                                              [REG_R15] = old.r15,
                                              [REG_RDI] = old.rdi,
                                              [REG_RSI] = old.rsi,
                                              [REG_RBP] = old.rbp,
                                              [REG_RBX] = old.rbx,
                                              [REG_RDX] = old.rdx,
                                              [REG_RAX] = old.rax,
                                              [REG_RCX] = old.rcx,
                                              [REG_RSP] = old.rsp,
                                              [REG_RIP] = old.rip,
                                              [REG_EFL] = old.eflags,
                                              [REG_CSGSFS] = old.cs | old.ss
                                                                          << STACK_SEGMENT_SHIFT};
    ucontext_t context = {.uc_stack.ss_flags = SS_ONSTACK | SS_DISABLE, /* invalid, so it is kept */
                          .uc_mcontext.fpregs = (fpregset_t)(address + VECTORS_AT)};
    memcpy(context.uc_mcontext.gregs, values, sizeof values);
    memcpy(&context.uc_sigmask, &mask, sizeof mask);
    memcpy(frame, &context, offsetof(ucontext_t, uc_sigmask) + sizeof mask);
    memcpy(frame + VECTORS_AT, saved->vector, saved->vector_size);
    return VECTORS_AT + (saved->vector_kind == NT_X86_XSTATE ? describe_vectors(frame + VECTORS_AT)
                                                             : LEGACY_SIZE);
}

void machine_enter_stub(general_registers *registers, const stub_call *call) {
    const unsigned long long counts_down = 1 << 10;
    registers->orig_rax = (unsigned long long)-1; /* or the kernel would restart the call here */
    registers->eflags &= ~counts_down;
    registers->rip = call->stub;
    registers->rsp = call->frame;
    registers->rbp = call->errno_function;
    registers->rbx = call->function;
    registers->r12 = call->arguments[0];
    registers->r13 = call->arguments[1];
    registers->r14 = call->arguments[2];
}

uintptr_t machine_stub_result(const general_registers *registers) {
    return registers->rbx;
}

#endif
