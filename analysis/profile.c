#include "analysis/profile.h"

typedef struct keyed_entry {
    void *value;
    UT_hash_handle hh;
    char key[];
} keyed_entry;

/* A new entry has a copy of the key, and no value yet. */
static keyed_entry *entry_for(profile *sums, keyed_entry **table, const void *key, size_t size) {
    keyed_entry *entry = NULL;
    HASH_FIND(hh, *table, key, size, entry);
    if (!entry) {
        entry = own(&sums->owned, allocate(1, sizeof *entry + size));
        memcpy(entry->key, key, size);
        HASH_ADD_KEYPTR(hh, *table, entry->key, size, entry);
    }
    return entry;
}

static profile_function *function_named(profile *sums, trace_position position) {
    const tenure_module *module = position_module(position);
    char *key =
        format_string("%s%c%s", position_function(position), '\0', module ? module->name : "");
    size_t name_size = strlen(key) + 1;
    keyed_entry *entry = entry_for(sums, &sums->by_name, key, name_size + strlen(key + name_size));
    free(key);
    if (!entry->value) {
        profile_function *added = entry->value = own(&sums->owned, NEW(profile_function));
        *added = (profile_function){.name = position_function(position),
                                    .module = module ? module->name : NULL,
                                    .path = position.location ? position.location->path : NULL};
        APPEND(sums->functions) = added;
    }
    profile_function *function = entry->value;
    uint64_t address = module && !module->is_source
                           ? tenure_trace_frame(position.trace, position.frame)->address
                           : 0;
    function->address =
        function->address && function->address < address ? function->address : address;
    return function;
}

static profile_function *function_at(profile *sums, trace_position position) {
    keyed_entry *entry = entry_for(sums, &sums->by_location, &position.location, sizeof(void *));
    return entry->value = entry->value ? entry->value : function_named(sums, position);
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
    keyed_entry *entry =
        entry_for(sums, &sums->by_frames, frames.items, frames.count * sizeof(void *));
    free(frames.items);
    if (!entry->value) {
        profile_stack *added = entry->value = own(&sums->owned, NEW(profile_stack));
        *added = (profile_stack){
            .frames = (const void *)entry->key, .depth = depth, .is_cut = trace->is_cut};
        APPEND(sums->stacks) = added;
    }
    return entry->value;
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
    HASH_CLEAR(hh, sums->by_name);
    HASH_CLEAR(hh, sums->by_location);
    HASH_CLEAR(hh, sums->by_frames);
    free(sums->functions.items);
    free(sums->stacks.items);
    free_owned(&sums->owned);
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
