#pragma once

#include <stdint.h>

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
#define ARCH_UNWIND_PC UNW_X86_64_RIP     /* which libunwind numbers after all general registers */
#define ARCH_UNWIND_RETURN UNW_X86_64_RIP /* where unwind data puts the return address */
#define ARCH_UNWIND_LIBRARY "libunwind-x86_64.so.8"
#define ARCH_UNWIND_PREFIX "_Ux86_64_"

enum {
    ARCH_HAS_LINK_REGISTER = 0,
    ARCH_FRAME_POINTER_FLOATS = 0, /* whether it may point anywhere in its frame */
    ARCH_LOCALS_FOLLOW_THREAD = 0, /* whether thread-local data lies above libc's descriptor */
};

/* Stores the program counter, and those three registers. */
#define ARCH_READ_REGISTERS(pc, registers)                                                 \
    __asm__ volatile("mov %%rsp, %1\n\tmov %%rbp, %2\n\tmov %%rbx, %3\n\tlea 0(%%rip), %0" \
                     : "=r"(pc), "=m"((registers)[0]), "=m"((registers)[1]), "=m"((registers)[2]))

#define ARCH_READ_STACK_POINTER(pointer) __asm__ volatile("mov %%rsp, %0" : "=r"(pointer))

/* Where the function of a fresh ucontext_t will return to. */
#define ARCH_RETURN_ADDRESS(context) (*(const uintptr_t *)(context).uc_mcontext.gregs[REG_RSP])

/* A function saves up to this many of its caller's registers below its return address. */
enum { ARCH_REGISTERS_BELOW_RETURN = 6 };

/* The code that a signal handler returns to, if that has no unwind data; and how far above the
 * stack pointer it finds the three registers and the program counter. */
#define ARCH_SIGNAL_RETURN_CODE 0
#define ARCH_SIGNAL_PLACES \
    { 0 }

static inline uintptr_t arch_without_signature(uintptr_t return_address) {
    return return_address;
}

static inline void arch_pause(void) {
    __builtin_ia32_pause();
}
