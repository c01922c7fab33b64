#pragma once

#include <stdint.h>

#define ARCH_NAME "aarch64"
#define ARCH_ELF_MACHINE EM_AARCH64
#define ARCH_AUDIT AUDIT_ARCH_AARCH64

enum { ARCH_ADDRESS_BITS = 48, ARCH_RED_ZONE = 0, ARCH_MIN_PAGE_SIZE = 4096 };

/* Those of path_calls.c, in the form of RECORDING_CALLS. */
#define ARCH_PATH_CALLS(NEEDED, WANTED) \
    NEEDED(faccessat) NEEDED(mkdirat) NEEDED(readlinkat) WANTED(fchmodat) WANTED(fchownat)

/* The third is the link register, in which a function gets its return address. */
#define ARCH_UNWIND_REGISTERS \
    { UNW_AARCH64_SP, UNW_AARCH64_X29, UNW_AARCH64_X30 }
#define ARCH_UNWIND_PC UNW_AARCH64_PC
#define ARCH_UNWIND_RETURN UNW_AARCH64_X30
#define ARCH_UNWIND_LIBRARY "libunwind-aarch64.so.8"
#define ARCH_UNWIND_PREFIX "_Uaarch64_"

enum { ARCH_HAS_LINK_REGISTER = 1, ARCH_FRAME_POINTER_FLOATS = 1, ARCH_LOCALS_FOLLOW_THREAD = 1 };

#define ARCH_READ_REGISTERS(pc, registers)                                        \
    __asm__ volatile("mov %0, sp\n\tstr %0, %1\n\tstr x29, %2\n\tstr x30, %3\n\t" \
                     "adr %0, ."                                                  \
                     : "=&r"(pc), "=m"((registers)[0]), "=m"((registers)[1]),     \
                       "=m"((registers)[2]))

#define ARCH_READ_STACK_POINTER(pointer) __asm__ volatile("mov %0, sp" : "=r"(pointer))

#define ARCH_RETURN_ADDRESS(context) ((uintptr_t)(context).uc_mcontext.regs[30])

/* A function saves its caller's registers above its return address. */
enum { ARCH_REGISTERS_BELOW_RETURN = 0 };

/* The vDSO's has no unwind data. It is `mov x8, #SYS_rt_sigreturn; svc 0`. */
#define ARCH_SIGNAL_RETURN_CODE UINT64_C(0xd4000001d2801168)
#define ARCH_SIGNAL_PLACE(field) (sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.field))
#define ARCH_SIGNAL_PLACES                                                               \
    {                                                                                    \
        ARCH_SIGNAL_PLACE(sp), ARCH_SIGNAL_PLACE(regs[29]), ARCH_SIGNAL_PLACE(regs[30]), \
            ARCH_SIGNAL_PLACE(pc)                                                        \
    }

/* xpaclri, which does nothing on a processor that cannot sign. */
static inline uintptr_t arch_without_signature(uintptr_t return_address) {
    register uintptr_t link __asm__("x30") = return_address;
    __asm__("hint #7" : "+r"(link));
    return link;
}

/* `yield` takes no time on most cores. */
static inline void arch_pause(void) {
    __asm__ volatile("isb");
}
