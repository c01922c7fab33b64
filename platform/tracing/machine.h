/* The processor's part of borrowing a thread. A port adds a file like x86_64.c, which is empty on
 * other processors. */
#pragma once

#include <sys/user.h>

#include "platform/tracing/waiting.h"

typedef struct user_regs_struct general_registers;

typedef struct thread_registers {
    general_registers general;
    int vector_kind; /* of the kernel's register sets */
    size_t vector_size;
    _Alignas(16) uint8_t vector[1 << 14];
} thread_registers;

/* The sets that hold all other registers. The first that the kernel has is used. */
extern const int machine_vector_kinds[2];

uintptr_t machine_pc(const general_registers *registers);
uintptr_t machine_sp(const general_registers *registers);

/* In the order in which unwind data numbers them. Returns how many there are. */
enum { MAX_NUMBERED_REGISTERS = 32 };
unsigned machine_numbered_registers(const general_registers *registers,
                                    uint64_t values[MAX_NUMBERED_REGISTERS]);

/* The system call that a thread has just left, by its registers at a stop, and by what /proc said
 * just before. If the stop made the call fail, this changes them so that it begins again. */
waiting_call machine_resume_call(int tid, general_registers *registers, const waiting_call *before);

/* The kernel resumes a wait that has a timeout by a call of its own, restart_syscall. This has the
 * wait begin again instead. On aarch64 the registers have no say in that. */
void machine_begin_wait_again(general_registers *registers);

/* Code that calls a function and keeps errno as it was. It then sends its thread STUB_SIGNAL, which
 * stops it at machine_stub_done if it is traced, and returns through the frame on its stack. */
extern const uint8_t machine_stub[], machine_stub_done[], machine_stub_end[];

#define STUB_SIGNAL 23 /* SIGURG, which does nothing by default */

enum { MACHINE_FRAME_SIZE = 20 << 10, STUB_ARGUMENTS = 3 };

/* Fills in a frame, as of a signal's handler, that will lie at `address`, a multiple of 64. Returns
 * how much of it is used. */
size_t machine_fill_frame(int tid, const thread_registers *saved, uint64_t mask, uintptr_t address,
                          uint8_t frame[MACHINE_FRAME_SIZE]);

typedef struct stub_call {
    uintptr_t stub, frame, errno_function, function;
    uintptr_t arguments[STUB_ARGUMENTS];
} stub_call;

void machine_enter_stub(general_registers *registers, const stub_call *call);
uintptr_t machine_stub_result(const general_registers *registers);
