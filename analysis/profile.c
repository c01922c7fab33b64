#include "analysis/profile.h"

static profile_function *function_named(profile *sums, trace_position position) {
    const tenure_module *module = position_module(position);
    char *key =
        format_string("%s%c%s", position_function(position), '\0', module ? module->name : "");
    size_t name_size = strlen(key) + 1;
    size_t key_size = name_size + strlen(key + name_size);
    profile_function *function = dictionary_find(&sums->by_name, key, key_size);
    if (!function) {
        function = dictionary_add(&sums->by_name, key, key_size, sizeof *function);
        *function = (profile_function){.name = position_function(position),
                                       .module = module ? module->name : NULL,
                                       .path = position.location ? position.location->path : NULL};
        APPEND(sums->functions) = function;
    }
    free(key);
    uint64_t address = module && !module->is_source
                           ? tenure_trace_frame(position.trace, position.frame)->address
                           : 0;
    function->address =
        function->address && function->address < address ? function->address : address;
    return function;
}

static profile_function *function_at(profile *sums, trace_position position) {
    profile_function **function = DICTIONARY_FIND(&sums->by_location, position.location);
    if (!function) {
        function = DICTIONARY_ADD(&sums->by_location, position.location, profile_function *);
        *function = function_named(sums, position);
    }
    return *function;
}

static profile_stack *stack_of(profile *sums, const tenure_trace *trace) {
    tenure_symbolizer *symbolizer = sums->wrappers->symbolizer;
    trace_position at = sums->starts_at_sites ? find_site(sums->wrappers, trace)
                                              : trace_innermost(symbolizer, trace);
    LIST(const profile_function *) frames = {0};
    do {
        APPEND(frames) = function_at(sums, at);
    } while (at.location && (at = trace_caller(symbolizer, at)).location);
    size_t depth = frames.count;
    if (trace->is_cut) {
        APPEND(frames) = NULL; /* keeps it apart from a whole stack */
    }
    size_t key_size = frames.count * sizeof(void *);
    profile_stack *stack = dictionary_find(&sums->by_frames, frames.items, key_size);
    if (!stack) {
        stack = dictionary_add(&sums->by_frames, frames.items, key_size, sizeof *stack);
        *stack = (profile_stack){
            .frames = dictionary_key_of(stack), .depth = depth, .is_cut = trace->is_cut};
        APPEND(sums->stacks) = stack;
    }
    free(frames.items);
    return stack;
}

static size_t counted_depth(const profile_stack *stack) {
    return stack->is_cut ? 1 : stack->depth;
}

/* The stack's counted depth if it has none. */
static size_t innermost_place(const profile_stack *stack, const profile_function *function) {
    size_t place = 0;
    while (place < counted_depth(stack) && stack->frames[place] != function) {
        place++;
    }
    return place;
}

bool stack_counts_for(const profile_stack *stack, const profile_function *function) {
    return innermost_place(stack, function) < counted_depth(stack);
}

void profile_add(profile *sums, const weighted_trace *entry) {
    double amount = estimate_bytes(&entry->weight);
    profile_stack *stack = stack_of(sums, entry->trace);
    profile_function *const *frames = (profile_function *const *)stack->frames;
    stack->amount += amount;
    stack->count += entry->weight.objects;
    sums->total += amount;
    sums->unwind_errors += stack->is_cut ? amount : 0;
    frames[0]->exclusive += amount;
    frames[0]->unwind_errors += stack->is_cut ? amount : 0;
    for (size_t i = 0; i < counted_depth(stack); i++) {
        frames[i]->inclusive += innermost_place(stack, frames[i]) == i ? amount : 0;
        frames[i]->callers = stack->depth - i - 1;
    }
}

static int compare_functions(const void *first, const void *second) {
    const profile_function *a = *(profile_function *const *)first;
    const profile_function *b = *(profile_function *const *)second;
    int order = ORDER(b->inclusive, a->inclusive);
    order = order ? order : ORDER(a->callers, b->callers);
    return order ? order : strcmp(a->name, b->name);
}

static int compare_stacks(const void *a, const void *b) {
    return ORDER((*(profile_stack *const *)b)->amount, (*(profile_stack *const *)a)->amount);
}

void profile_sort(profile *sums) {
    SORT(sums->functions, compare_functions);
    SORT(sums->stacks, compare_stacks);
}

void profile_free(profile *sums) {
    dictionary_free(&sums->by_name);
    dictionary_free(&sums->by_location);
    dictionary_free(&sums->by_frames);
    free(sums->functions.items);
    free(sums->stacks.items);
}

/* Callers and callees. A stack counts once: for the caller of the outermost call, and for the
 * callee of the innermost. */

static void add_neighbour(neighbours *found, const profile_function *function, double amount) {
    size_t place = 0;
    while (place < found->count && found->items[place].function != function) {
        place++;
    }
    if (place == found->count) {
        APPEND(*found) = (neighbour){function, 0};
    }
    found->items[place].amount += amount;
}

static int compare_neighbours(const void *a, const void *b) {
    return ORDER(((const neighbour *)b)->amount, ((const neighbour *)a)->amount);
}

neighbours callers_of(const profile *sums, const profile_function *function) {
    neighbours found = {0};
    for (size_t i = 0; i < sums->stacks.count; i++) {
        const profile_stack *stack = sums->stacks.items[i];
        size_t past = counted_depth(stack);
        while (past > 0 && stack->frames[past - 1] != function) {
            past--;
        }
        if (past > 0 && past < counted_depth(stack)) {
            add_neighbour(&found, stack->frames[past], stack->amount);
        }
    }
    SORT(found, compare_neighbours);
    return found;
}

neighbours callees_of(const profile *sums, const profile_function *function) {
    neighbours found = {0};
    for (size_t i = 0; i < sums->stacks.count; i++) {
        const profile_stack *stack = sums->stacks.items[i];
        size_t place = innermost_place(stack, function);
        if (place > 0 && place < counted_depth(stack)) {
            add_neighbour(&found, stack->frames[place - 1], stack->amount);
        }
    }
    SORT(found, compare_neighbours);
    return found;
}
