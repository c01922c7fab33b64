/* Weights by function. Addresses resolve to functions, inlined ones too, and stacks that are then
 * equal merge. A function is known by its name and its module's, so that processes and builds add
 * up. */
#pragma once

#include "analysis/weights.h"
#include "analysis/wrappers.h"

typedef struct profile_function {
    const char *name;
    const char *module, *path; /* NULL if unknown */
    uint64_t address;          /* the lowest in its module that a stack has; 0 if there is none */
    size_t callers;            /* in the latest stack, to list a caller before its equal callee */
    double inclusive;          /* once for each stack, however often it recurs */
    double exclusive;
    double unwind_errors; /* the part of that in stacks that are cut, and so count for no caller */
} profile_function;

typedef struct profile_stack {
    const profile_function *const *frames; /* innermost first, and at least one */
    size_t depth;
    bool is_cut;
    double amount, count;
} profile_stack;

/* Set the first two fields, and zero the rest. */
typedef struct profile {
    wrapper_filter *wrappers;
    bool starts_at_sites; /* and so leaves the wrappers out */

    double total, unwind_errors;
    LIST(profile_function *) functions;
    LIST(profile_stack *) stacks;
    dictionary by_name, by_location, by_frames;
} profile;

void profile_add(profile *sums, const weighted_trace *entry);

/* Puts the functions in order of their inclusive weight, and the stacks of theirs. */
void profile_sort(profile *sums);
void profile_free(profile *sums);

typedef struct neighbour {
    const profile_function *function;
    double amount;
} neighbour;

typedef LIST(neighbour) neighbours;

/* The heaviest first. Free their items. */
neighbours callers_of(const profile *sums, const profile_function *function);
neighbours callees_of(const profile *sums, const profile_function *function);

/* Whether the stack is part of the function's inclusive weight. */
bool stack_counts_for(const profile_stack *stack, const profile_function *function);
