#include "adapters/python/lines.h"

/* 3.10 has pairs of bytes: a length in bytes, and a step in lines. */
static int line_in_pairs(const uint8_t *at, const uint8_t *end, int line, ptrdiff_t instruction) {
    for (ptrdiff_t bytes = 2 * instruction; at + 1 < end; at += 2) {
        bool has_line = (int8_t)at[1] != INT8_MIN;
        line += has_line ? (int8_t)at[1] : 0;
        if ((bytes -= at[0]) < 0) {
            return has_line ? line : 0;
        }
    }
    return 0;
}

/* Six bits a byte, the lowest first, and the sign in the lowest of all. */
static int signed_number(const uint8_t *at, const uint8_t *end) {
    unsigned number = 0;
    for (unsigned shift = 0; at < end && shift < 32; shift += 6, at++) {
        number |= (*at & 0x3fU) << shift;
        if (!(*at & 0x40)) {
            break;
        }
    }
    return number & 1 ? -(int)(number >> 1) : (int)(number >> 1);
}

/* Later versions have entries of several forms. Only an entry's first byte has its top bit set, and
 * it gives the form and the number of instructions. */
static int line_in_entries(const uint8_t *at, const uint8_t *end, int line, ptrdiff_t instruction) {
    enum { SMALL_STEP = 10, NUMBERED_STEP = 13, NO_LINE = 15 };
    for (; at < end; at++) {
        if (!(*at & 0x80)) {
            continue;
        }
        int form = *at >> 3 & 0xf;
        if (form >= SMALL_STEP && form != NO_LINE) {
            line += form < NUMBERED_STEP ? form - SMALL_STEP : signed_number(at + 1, end);
        }
        if ((instruction -= (*at & 7) + 1) < 0) {
            return form == NO_LINE ? 0 : line;
        }
    }
    return 0;
}

int line_at(const py_object *code, ptrdiff_t instruction) {
    const python_layout *layout = python.layout;
    const py_bytes *table = FIELD(const py_bytes *, code, layout->code_lines);
    int first_line = FIELD(int, code, layout->code_first_line);
    if (instruction < 0) {
        return first_line;
    }
    return (layout->minor_version == 10 ? line_in_pairs : line_in_entries)(
        table->data, table->data + table->length, first_line, instruction);
}
