#include "platform/call_instruction.h"

#include <elf.h>

static uint64_t sign_extended(uint64_t value, int bits) {
    uint64_t sign = UINT64_C(1) << (bits - 1);
    return ((value & (2 * sign - 1)) ^ sign) - sign;
}

static uint64_t x86_64_slot(code_reader code_at, void *file, uint64_t end) {
    const uint32_t call = 0xe8, call_through_slot = 0x15ff, jump_through_slot = 0x25ff;
    const uint32_t endbr64 = 0xfa1e0ff3, bnd_prefix = 0xf2, move_to_r11d = 0xbb41;
    uint64_t target = end + sign_extended(code_at(file, end - 4, 4), 32);
    if (code_at(file, end - 5, 1) != call) {
        return code_at(file, end - 6, 2) == call_through_slot ? target : 0;
    }
    target += code_at(file, target, 4) == endbr64 ? 4 : 0;
    target += code_at(file, target, 2) == move_to_r11d ? 6 : 0; /* as mold's stubs do */
    target += code_at(file, target, 1) == bnd_prefix;
    return code_at(file, target, 2) == jump_through_slot
               ? target + 6 + sign_extended(code_at(file, target + 2, 4), 32)
               : 0;
}

static uint64_t aarch64_slot(code_reader code_at, void *file, uint64_t end) {
    const uint32_t bl = 0x25, bti_c = 0xd503245f, adrp_x16 = 0x90000010, ldr_x17 = 0xf9400211;
    uint32_t call = code_at(file, end - 4, 4);
    uint64_t stub = end - 4 + 4 * sign_extended(call, 26);
    stub += code_at(file, stub, 4) == bti_c ? 4 : 0;
    uint64_t page = code_at(file, stub, 4);
    uint64_t load = code_at(file, stub + 4, 4);
    if (call >> 26 != bl || (page & 0x9f00001f) != adrp_x16 || (load & 0xffc003ff) != ldr_x17) {
        return 0;
    }
    uint64_t pages = sign_extended((page >> 5 & 0x7ffff) << 2 | (page >> 29 & 3), 21);
    return (((stub >> 12) + pages) << 12) + 8 * (load >> 10 & 0xfff);
}

uint64_t import_slot_of_call(unsigned machine, code_reader code_at, void *file, uint64_t end) {
    return machine == EM_X86_64    ? x86_64_slot(code_at, file, end)
           : machine == EM_AARCH64 ? aarch64_slot(code_at, file, end)
                                   : 0;
}

static bool x86_64_ends_with_call(uint64_t code) {
    const uint64_t direct = 0xe8, indirect = 0x10ff, indirect_mask = 0x38ff;
    for (int length = 2; length <= 7; length++) {
        uint64_t start = code >> 8 * (8 - length);
        if (length == 5 ? (start & 0xff) == direct : (start & indirect_mask) == indirect) {
            return true;
        }
    }
    return false;
}

bool ends_with_call(unsigned machine, uint64_t code) {
    const uint32_t bl = 0x25, blr = 0xd63f0000, blr_mask = 0xfefff000; /* signed ones too */
    return machine == EM_X86_64 ? x86_64_ends_with_call(code)
                                : code >> 58 == bl || (code >> 32 & blr_mask) == blr;
}
