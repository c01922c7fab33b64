#pragma once

#define ARCH_NAME "x86-64"
#define ARCH_ELF_MACHINE EM_X86_64
#define ARCH_AUDIT AUDIT_ARCH_X86_64

/* The red zone lies below the stack pointer, and may hold a function's data. */
enum { ARCH_ADDRESS_BITS = 47, ARCH_RED_ZONE = 128, ARCH_MIN_PAGE_SIZE = 4096 };

/* Those of path_calls.c, in the form of RECORDING_CALLS. */
#define ARCH_PATH_CALLS(NEEDED, WANTED) \
    NEEDED(access)                      \
    NEEDED(rename)                      \
    NEEDED(unlink) NEEDED(mkdir) NEEDED(rmdir) NEEDED(readlink) WANTED(chmod) WANTED(lchown)

/* The registers that an unwind rule can start from. The lazy-binding trampoline uses rbx. */
#define ARCH_UNWIND_REGISTERS \
    { UNW_X86_64_RSP, UNW_X86_64_RBP, UNW_X86_64_RBX }
#define ARCH_UNWIND_PC UNW_X86_64_RIP /* which libunwind numbers after all general registers */
#define ARCH_UNWIND_LIBRARY "libunwind-x86_64.so.8"
#define ARCH_UNWIND_PREFIX "_Ux86_64_"

/* Stores the program counter, and those three registers. */
#define ARCH_READ_REGISTERS(pc, registers)                                                 \
    __asm__ volatile("mov %%rsp, %1\n\tmov %%rbp, %2\n\tmov %%rbx, %3\n\tlea 0(%%rip), %0" \
                     : "=r"(pc), "=m"((registers)[0]), "=m"((registers)[1]), "=m"((registers)[2]))

#define ARCH_READ_STACK_POINTER(pointer) __asm__ volatile("mov %%rsp, %0" : "=r"(pointer))

/* Where the function of a fresh ucontext_t will return to. */
#define ARCH_RETURN_ADDRESS(context) (*(const uintptr_t *)(context).uc_mcontext.gregs[REG_RSP])

/* A function must preserve this many registers for its caller. */
enum { ARCH_CALLEE_SAVED_REGISTERS = 6 };

static inline void arch_pause(void) {
    __builtin_ia32_pause();
}
