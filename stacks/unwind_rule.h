/* How to get from a frame to its caller, at one code address. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* What a rule can start from: the stack pointer, the frame pointer, and one more register. */
typedef enum frame_register { FRAME_SP, FRAME_FP, FRAME_EXTRA, FRAME_REGISTERS } frame_register;

typedef enum rule_kind {
    RULE_UNSUPPORTED,
    RULE_NO_UNWIND_DATA,
    RULE_END_OF_STACK,  /* only the later kinds lead to a caller */
    RULE_CFA_IS_SUM,    /* the caller's stack pointer, or CFA, is base + offset */
    RULE_CFA_IS_LOADED, /* it is stored at base + offset */
} rule_kind;

typedef enum saved_kind { SAVED_LOST, SAVED_UNCHANGED, SAVED_AT_CFA, SAVED_AT_BASE } saved_kind;

typedef struct saved_value {
    uint8_t kind;   /* a saved_kind */
    int16_t offset; /* in words; 0 for the first two kinds */
} saved_value;

typedef struct unwind_rule {
    uint32_t function_start; /* an address in the file; 0 if unknown */
    int32_t cfa_offset;
    saved_value return_address; /* if unchanged, it is in the extra register */
    saved_value frame_pointer, extra;
    uint8_t kind; /* a rule_kind */
    uint8_t base; /* a frame_register */
    bool is_signal_frame;
} unwind_rule;
