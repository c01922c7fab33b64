#include "stacks/unwinder.h"

enum { MAX_OWN_FRAMES = 16, LARGEST_GUESSED_FRAME = 1 << 20, LOWEST_CODE = 0x10000 };

typedef struct stack_walk {
    uintptr_t pc;
    bool pc_is_exact; /* else it is a return address, just past its call */
    uintptr_t registers[FRAME_REGISTERS];
    stack_memory memory;
    located_code code; /* what holds pc; empty for generated code */
    rule_cache *rules;
    module_registry *modules; /* one of these two is NULL */
    module_notes *notes;
    unwind_rule rule; /* the latest that was found */
    bool missed_a_rule;
} stack_walk;

/* For code without unwind data, which mostly keeps a frame pointer. */
static const unwind_rule frame_pointer_rule = {
    .kind = RULE_CFA_IS_SUM,
    .base = FRAME_RBP,
    .cfa_offset = 16,
    .return_address = {SAVED_AT_CFA, -1},
    .rbp = {SAVED_AT_CFA, -2},
    .rbx = {SAVED_LOST, 0},
};

static uintptr_t code_address(const stack_walk *walk) {
    return walk->pc - !walk->pc_is_exact;
}

static bool locate(stack_walk *walk, uintptr_t address) {
    walk->code.module_id = 0;
    return walk->modules ? module_registry_locate(walk->modules, address, &walk->code)
                         : code_object_find(address, &walk->code.object);
}

static const unwind_rule *find_rule(stack_walk *walk) {
    static const unwind_rule no_data = {.kind = RULE_NO_UNWIND_DATA};
    uintptr_t address = code_address(walk);
    const code_object *object = &walk->code.object;
    if (!code_object_contains(object, address) && !locate(walk, address)) {
        return &no_data;
    }
    bool is_found = walk->modules ? rule_cache_find_next(walk->rules, object, address, &walk->rule)
                                  : rule_cache_find(walk->rules, object, address, &walk->rule);
    walk->missed_a_rule |= !is_found && walk->rules->learner;
    return is_found ? &walk->rule : NULL;
}

static bool restore(stack_walk *walk, saved_value saved, uintptr_t cfa, uintptr_t base,
                    uintptr_t *value) {
    if (saved.kind == SAVED_UNCHANGED) {
        return true;
    }
    uintptr_t slot = (saved.kind == SAVED_AT_CFA ? cfa : base) + (uintptr_t)(saved.offset * 8L);
    *value = 0;
    return saved.kind == SAVED_LOST || stack_memory_read(&walk->memory, slot, value);
}

static bool step_to_caller(stack_walk *walk, const unwind_rule *rule) {
    uintptr_t *registers = walk->registers;
    if (rule->kind == RULE_NO_UNWIND_DATA &&
        registers[FRAME_RBP] - registers[FRAME_RSP] < LARGEST_GUESSED_FRAME) {
        rule = &frame_pointer_rule;
    }
    if (rule->kind != RULE_CFA_IS_SUM && rule->kind != RULE_CFA_IS_LOADED) {
        return false;
    }
    uintptr_t base = registers[rule->base];
    uintptr_t cfa = base + (uintptr_t)(intptr_t)rule->cfa_offset;
    if (rule->kind == RULE_CFA_IS_LOADED && !stack_memory_read(&walk->memory, cfa, &cfa)) {
        return false;
    }
    /* A signal handler may run on another stack. */
    if (cfa <= registers[FRAME_RSP] && !rule->is_signal_frame) {
        return false;
    }
    registers[FRAME_RSP] = cfa;
    walk->pc_is_exact = rule->is_signal_frame;
    return restore(walk, rule->return_address, cfa, base, &walk->pc) &&
           restore(walk, rule->rbp, cfa, base, &registers[FRAME_RBP]) &&
           restore(walk, rule->rbx, cfa, base, &registers[FRAME_RBX]) &&
           (intptr_t)walk->pc >= LOWEST_CODE;
}

static stack_frame current_frame(stack_walk *walk, const unwind_rule *rule) {
    located_code *code = &walk->code;
    if (!code->module_id && code->object.start) {
        code->module_id = walk->modules ? module_registry_note(walk->modules, &code->object)
                                        : module_notes_add(walk->notes, &code->object);
    }
    if (!code->module_id) {
        return (stack_frame){0};
    }
    uint32_t address = (uint32_t)(code_address(walk) - code->object.bias);
    return (stack_frame){
        .module_id = code->module_id,
        .address = address,
        .function_start = rule && rule->function_start ? rule->function_start : address,
    };
}

static bool leave_own_frames(stack_walk *walk, uintptr_t caller) {
    for (int left = 0; left < MAX_OWN_FRAMES && walk->pc != caller; left++) {
        const unwind_rule *rule = find_rule(walk);
        if (!rule || !step_to_caller(walk, rule)) {
            return false;
        }
    }
    return walk->pc == caller;
}

/* Returns whether it came to the end of the stack. */
__attribute__((noinline)) static bool walk_from_here(stack_walk *walk, known_stack *known,
                                                     uintptr_t caller, stack_frame *frames,
                                                     uint32_t room, uint32_t *depth) {
    __asm__ volatile("mov %%rsp, %1\n\tmov %%rbp, %2\n\tmov %%rbx, %3\n\tlea 0(%%rip), %0"
                     : "=r"(walk->pc), "=m"(walk->registers[FRAME_RSP]),
                       "=m"(walk->registers[FRAME_RBP]), "=m"(walk->registers[FRAME_RBX]));
    walk->pc_is_exact = true;
    walk->memory = stack_memory_at(known, walk->registers[FRAME_RSP]);
    bool can_go_on = leave_own_frames(walk, caller);
    walk->pc = caller;
    walk->pc_is_exact = false;

    bool is_whole = false;
    *depth = 0;
    do {
        const unwind_rule *rule = find_rule(walk);
        frames[(*depth)++] = current_frame(walk, rule);
        can_go_on = can_go_on && rule && step_to_caller(walk, rule);
        is_whole =
            rule && (rule->kind == RULE_END_OF_STACK || walk->pc == walk->rules->coroutine_bottom);
    } while (can_go_on && !is_whole && *depth < room);
    return is_whole;
}

void unwind_stack(rule_cache *rules, module_registry *modules, known_stack *known, uintptr_t caller,
                  stack_key *stack) {
    stack_walk walk = {.rules = rules, .modules = modules};
    stack->is_cut = !walk_from_here(&walk, known, caller, stack->frames, MAX_FRAMES, &stack->depth);
}

bool unwind_short_stack(rule_cache *rules, module_notes *notes, known_stack *known,
                        uintptr_t caller, short_stack *stack) {
    stack_walk walk = {.rules = rules, .notes = notes};
    stack->is_cut =
        !walk_from_here(&walk, known, caller, stack->frames, MAX_SHORT_FRAMES, &stack->depth);
    return !walk.missed_a_rule;
}
