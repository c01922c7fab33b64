/* An interval for each context, so that stack walks go where they can find a leak.
 *
 * A context is what tells allocations apart without a walk: the return address, the depth of the
 * stack, and the size class. It starts at the finest interval, and wears towards the process's own:
 * fast as its samples die, and slowly as they add up. Each context has a cell in two rows and goes
 * by the lower, as in a count-min sketch, so it is rarely taken for a busier one. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CONTEXT_ROWS = 2, CONTEXT_CELL_BITS = 12, CONTEXT_CELLS = 1 << CONTEXT_CELL_BITS };

typedef uint32_t context_id;
enum { NO_CONTEXT }; /* of a sample that was taken at the process's interval */

/* The finest interval, and the process's own. */
typedef struct interval_range {
    double finest, coarsest;
} interval_range;

/* All zero is a table of fresh contexts. Changes need the sampler's lock. */
typedef struct context_table {
    _Atomic float wear[CONTEXT_ROWS][CONTEXT_CELLS]; /* an interval, before it is held in range */
    float excess[CONTEXT_ROWS][CONTEXT_CELLS];       /* its integral over the finest interval */
    uint16_t live_samples[CONTEXT_ROWS][CONTEXT_CELLS];
    bool is_used;
} context_table;

context_id context_of(uintptr_t caller, uintptr_t stack_pointer, size_t size);

/* Needs no lock. */
double context_interval(const context_table *table, context_id context, interval_range range);

void context_note_sample(context_table *table, context_id context, interval_range range);
void context_note_death(context_table *table, context_id context, interval_range range);

/* The byte-seconds by which its interval has exceeded the finest. */
double context_excess(const context_table *table, context_id context);

/* Call at each rotation, with the means since the last. Wear fades, so that a busy start does not
 * blunt a long run. */
void contexts_advance(context_table *table, interval_range means, double elapsed_s, double age_s);

void contexts_clear(context_table *table);
