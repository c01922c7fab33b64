#include "stacks/signing_marks.h"

enum { NEGATE_RA_STATE = 0x2d, OFFSET = 0x80, HAS_OPERAND_INSIDE = 0xc0, MORE = 0x80 };
enum { MOST_OPERANDS = 2 };

/* By DWARF's opcode: a digit is so many bytes, n is a number, and b a block after its length. */
static const char operands[][MOST_OPERANDS + 1] = {
    [0x02] = "1",  [0x03] = "2",  [0x04] = "4",  [0x05] = "nn", [0x06] = "n",  [0x07] = "n",
    [0x08] = "n",  [0x09] = "nn", [0x0c] = "nn", [0x0d] = "n",  [0x0e] = "n",  [0x0f] = "b",
    [0x10] = "nb", [0x11] = "nn", [0x12] = "nn", [0x13] = "n",  [0x14] = "nn", [0x15] = "nn",
    [0x16] = "nb", [0x2e] = "n",  [0x2f] = "nn", [0x3f] = "",
};

__attribute__((no_sanitize_address)) static uint8_t take_byte(address_range *code) {
    return code->start < code->end ? *(const uint8_t *)code->start++ : 0;
}

static uint32_t take_number(address_range *code) {
    uint32_t number = 0;
    for (unsigned shift = 0, byte = MORE; byte & MORE; shift += 7) {
        byte = take_byte(code);
        number |= shift < 32 ? (byte & ~(unsigned)MORE) << shift : 0;
    }
    return number;
}

static uint8_t take_instruction(address_range *code) {
    uint8_t opcode = take_byte(code);
    unsigned high = opcode & HAS_OPERAND_INSIDE;
    const char *forms = high == OFFSET ? "n" : high ? "" : operands[opcode];
    for (int i = 0; i < MOST_OPERANDS && forms[i]; i++) {
        uint32_t size = forms[i] > '9' ? take_number(code) : (uint32_t)(forms[i] - '0');
        code->start += forms[i] == 'n' ? 0 : size;
    }
    return opcode;
}

bool may_have_signing_marks(address_range code) {
    while (code.start < code.end) {
        if (take_byte(&code) == NEGATE_RA_STATE) {
            return true;
        }
    }
    return false;
}

uint64_t without_signing_marks(address_range *unread, uintptr_t address, uint64_t word) {
    while (range_contains(*unread, address) && unread->start < address) {
        take_instruction(unread);
    }
    for (address_range rest = *unread;
         rest.start < rest.end && rest.start - address < sizeof word;) {
        uint64_t byte = UINT64_C(0xff) << (rest.start - address) * 8;
        word &= take_instruction(&rest) == NEGATE_RA_STATE ? ~byte : UINT64_MAX;
    }
    return word;
}
