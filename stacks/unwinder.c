#include "stacks/unwinder.h"

enum { MAX_OWN_FRAMES = 16, LARGEST_GUESSED_FRAME = 1 << 20, LOWEST_CODE = 0x10000 };

/* What is worth keeping in the processor's registers. */
typedef struct frame_cursor {
    uintptr_t pc;
    uintptr_t code_address; /* inside the instruction: a return address is just past its call */
    uintptr_t stack_pointer;
    const located_code *code; /* what holds it; empty for generated code */
    rule_cache *rules;
    int rule_place;
    bool is_guessed; /* reached by a frame pointer */
} frame_cursor;

typedef struct stack_walk {
    /* Where the registers are saved, or 0. Few frames need their values, so those are read late. */
    uintptr_t saved_at[FRAME_REGISTERS];
    stack_memory memory;
    located_code unpinned;
    module_registry *modules; /* one of these two is NULL */
    module_notes *notes;
    unwind_rule rule; /* the frame's */
    bool missed_a_rule;
    uintptr_t *stack_pointers; /* NULL if they are not wanted */
    int64_t map_size;          /* of the perf map; negative until it is needed */
} stack_walk;

/* These become part of walk_from_here, and GCC would leave their locals poisoned there. */
#define IN_THE_LOOP __attribute__((always_inline, no_sanitize_address)) static inline

/* For code without unwind data, which mostly keeps a frame pointer. */
static const unwind_rule frame_pointer_rule = {
    .kind = RULE_CFA_IS_SUM,
    .base = FRAME_FP,
    .cfa_offset = 16,
    .return_address = {SAVED_AT_CFA, -1},
    .frame_pointer = {SAVED_AT_CFA, -2},
    .extra = {SAVED_LOST, 0},
};

/* Finding a frame's rule */

static const located_code *locate(stack_walk *walk, uintptr_t address) {
    const located_code *pinned =
        walk->modules ? module_registry_pinned_at(walk->modules, address) : NULL;
    if (pinned) {
        return pinned;
    }
    walk->unpinned.module_id = 0;
    code_object_find(address, &walk->unpinned.object);
    return &walk->unpinned;
}

IN_THE_LOOP void find_rule(stack_walk *walk, frame_cursor *frame) {
    if (!code_object_contains(&frame->code->object, frame->code_address)) {
        frame->code = locate(walk, frame->code_address);
        if (!frame->code->object.start) {
            walk->rule = (unwind_rule){.kind = RULE_NO_UNWIND_DATA};
            return;
        }
    }
    int place = rule_cache_find_next(frame->rules, frame->rule_place, &frame->code->object,
                                     frame->code_address, &walk->rule);
    if (place == NO_RULE) {
        walk->rule = (unwind_rule){.kind = RULE_UNSUPPORTED};
        walk->missed_a_rule |= frame->rules->learner != NULL;
    } else {
        frame->rule_place = place;
    }
}

/* Following it */

/* Which kind comes next cannot be predicted, so this has no branch. */
IN_THE_LOOP uintptr_t place_of(saved_value saved, uintptr_t before, uintptr_t cfa, uintptr_t base) {
    const uintptr_t origins[] = {
        [SAVED_LOST] = 0, [SAVED_UNCHANGED] = before, [SAVED_AT_CFA] = cfa, [SAVED_AT_BASE] = base};
    return origins[saved.kind] + (uintptr_t)(saved.offset * 8L);
}

static const unwind_rule *guess_rule(stack_walk *walk, uintptr_t stack_pointer) {
    uintptr_t frame_pointer = 0;
    return walk->rule.kind == RULE_NO_UNWIND_DATA &&
                   stack_memory_read(&walk->memory, walk->saved_at[FRAME_FP], &frame_pointer) &&
                   frame_pointer - stack_pointer < LARGEST_GUESSED_FRAME
               ? &frame_pointer_rule
               : NULL;
}

/* After a guess, the stack pointer may be too low. But a function that saves the frame pointer next
 * to its return address then points it there. */
IN_THE_LOOP void correct_cfa(stack_walk *walk, const unwind_rule *rule, uintptr_t *cfa) {
    uintptr_t record = 0;
    if (rule->frame_pointer.kind == SAVED_AT_CFA &&
        rule->return_address.offset == rule->frame_pointer.offset + 1 &&
        stack_memory_read(&walk->memory, walk->saved_at[FRAME_FP], &record)) {
        uintptr_t corrected = record - (uintptr_t)(rule->frame_pointer.offset * 8L);
        *cfa = corrected - *cfa < LARGEST_GUESSED_FRAME ? corrected : *cfa;
    }
}

IN_THE_LOOP bool step_to_caller(stack_walk *walk, frame_cursor *frame) {
    const unwind_rule *rule = &walk->rule;
    if (rule->kind < RULE_CFA_IS_SUM && !(rule = guess_rule(walk, frame->stack_pointer))) {
        return false;
    }
    uintptr_t *saved_at = walk->saved_at;
    uintptr_t base = frame->stack_pointer;
    if (rule->base != FRAME_SP && !stack_memory_read(&walk->memory, saved_at[rule->base], &base)) {
        return false;
    }
    uintptr_t cfa = base + (uintptr_t)(intptr_t)rule->cfa_offset;
    if (rule->kind == RULE_CFA_IS_LOADED && !stack_memory_read(&walk->memory, cfa, &cfa)) {
        return false;
    }
    if (ARCH_FRAME_POINTER_FLOATS && frame->is_guessed) {
        correct_cfa(walk, rule, &cfa);
    }
    frame->is_guessed = rule == &frame_pointer_rule;
    /* A signal handler may run on another stack, and a function that it interrupts may use none. */
    bool is_leaf = ARCH_HAS_LINK_REGISTER && rule->return_address.kind == SAVED_UNCHANGED;
    if (cfa + is_leaf <= frame->stack_pointer && !rule->is_signal_frame) {
        return false;
    }
    /* The usual kind by a branch, since the next frame waits for this. */
    uintptr_t return_place = rule->return_address.kind == SAVED_AT_CFA
                                 ? cfa + (uintptr_t)(rule->return_address.offset * 8L)
                                 : place_of(rule->return_address, saved_at[FRAME_EXTRA], cfa, base);
    if (!stack_memory_read(&walk->memory, return_place, &frame->pc)) {
        return false;
    }
    frame->pc = arch_without_signature(frame->pc);
    saved_at[FRAME_FP] = place_of(rule->frame_pointer, saved_at[FRAME_FP], cfa, base);
    saved_at[FRAME_EXTRA] = place_of(rule->extra, saved_at[FRAME_EXTRA], cfa, base);
    frame->stack_pointer = cfa;
    frame->code_address = frame->pc - !rule->is_signal_frame;
    return (intptr_t)frame->pc >= LOWEST_CODE;
}

/* The walk */

__attribute__((noinline)) static stack_frame describe_generated(stack_walk *walk,
                                                                uintptr_t address) {
    code_points *points = &walk->modules->generated;
    walk->map_size = walk->map_size < 0 ? code_points_map_size(points) : walk->map_size;
    return frame_at_point(code_points_note(points, address, (uint32_t)walk->map_size));
}

IN_THE_LOOP stack_frame describe(stack_walk *walk, const frame_cursor *frame) {
    const code_object *object = &frame->code->object;
    if (!frame->code->module_id && object->start) {
        walk->unpinned.module_id = walk->modules ? module_registry_note(walk->modules, object)
                                                 : module_notes_add(walk->notes, object);
    }
    if (!frame->code->module_id) {
        return walk->modules && !object->start ? describe_generated(walk, frame->code_address)
                                               : (stack_frame){0};
    }
    uint32_t address = (uint32_t)(frame->code_address - object->bias);
    return (stack_frame){
        .module_id = frame->code->module_id,
        .address = address,
        .function_start = walk->rule.function_start ? walk->rule.function_start : address,
    };
}

IN_THE_LOOP bool leave_own_frames(stack_walk *walk, frame_cursor *frame, uintptr_t caller) {
    for (int left = 0; left < MAX_OWN_FRAMES && frame->pc != caller; left++) {
        find_rule(walk, frame);
        if (!step_to_caller(walk, frame)) {
            return false;
        }
    }
    return frame->pc == caller;
}

/* Returns whether it came to the end of the stack. Its locals must be on that stack. */
__attribute__((noinline, no_sanitize_address)) static bool
walk_from_here(stack_walk *walk, rule_cache *rules, known_stack *known, uintptr_t caller,
               stack_frame *frames, uint32_t room, uint32_t *depth) {
    uintptr_t registers[FRAME_REGISTERS];
    frame_cursor frame = {.rules = rules};
    uintptr_t coroutine_bottom = rules->coroutine_bottom;
    ARCH_READ_REGISTERS(frame.pc, registers);
    frame.code_address = frame.pc;
    frame.stack_pointer = registers[FRAME_SP];
    walk->saved_at[FRAME_FP] = (uintptr_t)&registers[FRAME_FP];
    walk->saved_at[FRAME_EXTRA] = (uintptr_t)&registers[FRAME_EXTRA];
    walk->memory = stack_memory_at(known, frame.stack_pointer);
    frame.code = locate(walk, frame.code_address);
    bool can_go_on = leave_own_frames(walk, &frame, caller);
    frame.code_address = caller - 1;

    stack_frame *next = frames;
    do {
        find_rule(walk, &frame);
        if (walk->stack_pointers) {
            walk->stack_pointers[next - frames] = frame.stack_pointer;
        }
        *next++ = describe(walk, &frame);
    } while (can_go_on && step_to_caller(walk, &frame) && next < frames + room &&
             frame.pc != coroutine_bottom);
    *depth = (uint32_t)(next - frames);
    return walk->rule.kind == RULE_END_OF_STACK || frame.pc == coroutine_bottom;
}

/* The rest is filled in before it is read, and zeroing it would cost as much as three frames. */
static void begin_walk(stack_walk *walk, module_registry *modules, module_notes *notes) {
    walk->modules = modules;
    walk->notes = notes;
    walk->missed_a_rule = false;
    walk->stack_pointers = NULL;
    walk->map_size = -1;
}

void unwind_stack(rule_cache *rules, module_registry *modules, known_stack *known, uintptr_t caller,
                  stack_key *stack, uintptr_t *stack_pointers) {
    stack_walk walk;
    begin_walk(&walk, modules, NULL);
    walk.stack_pointers = stack_pointers;
    stack->is_cut =
        !walk_from_here(&walk, rules, known, caller, stack->frames, MAX_FRAMES, &stack->depth);
}

bool unwind_short_stack(rule_cache *rules, module_notes *notes, known_stack *known,
                        uintptr_t caller, short_stack *stack) {
    stack_walk walk;
    begin_walk(&walk, NULL, notes);
    stack->is_cut = !walk_from_here(&walk, rules, known, caller, stack->frames, MAX_SHORT_FRAMES,
                                    &stack->depth);
    return !walk.missed_a_rule;
}
