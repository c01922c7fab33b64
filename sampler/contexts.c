#include "sampler/contexts.h"

#include <math.h>
#include <stdatomic.h>

#include "base/chance.h"

enum {
    STACK_ALIGNMENT = 4096, /* of threads' and coroutines' stacks, so that they share contexts */
    SIZE_STEP = 16,
    LARGEST_STEPPED_SIZE = 128, /* above it, a size class is a power of two */
    SAMPLES_TO_WEAR = 64,       /* more than a verdict needs, all at the finest interval */
    DEATHS_TO_WEAR = 2,         /* and as many again for each live sample */
    LONGEST_HALF_LIFE_S = 600,
};

/* A busy context does not leave the process's interval each time that its wear fades a little. */
static const double max_wear_per_interval = 2;

context_id context_of(uintptr_t caller, uintptr_t stack_pointer, size_t size) {
    uint64_t size_class = size <= LARGEST_STEPPED_SIZE
                              ? (size + SIZE_STEP - 1) / SIZE_STEP
                              : LARGEST_STEPPED_SIZE - (unsigned)__builtin_clzll(size - 1);
    uint64_t state = caller << 20 ^ stack_pointer % STACK_ALIGNMENT << 8 ^ size_class;
    return (context_id)random_next(&state) | 1U << CONTEXT_ROWS * CONTEXT_CELL_BITS;
}

#define CELL(array, row, context) \
    (array)[row][(context) >> (row)*CONTEXT_CELL_BITS & (CONTEXT_CELLS - 1)]

#define LOWER_CELL(array, context) min(CELL(array, 0, context), CELL(array, 1, context))

double context_interval(const context_table *table, context_id context, interval_range range) {
    return min(range.coarsest, max(range.finest, LOWER_CELL(table->wear, context)));
}

/* The higher cell is a busier context's too, and is raised only as far as it must be. */
static void wear(context_table *table, context_id context, interval_range range, double share) {
    float worn = (float)min(max_wear_per_interval * range.coarsest,
                            LOWER_CELL(table->wear, context) +
                                share * context_interval(table, context, range));
    for (int row = 0; row < CONTEXT_ROWS; row++) {
        if (CELL(table->wear, row, context) < worn) {
            atomic_store_explicit(&CELL(table->wear, row, context), worn, memory_order_relaxed);
        }
    }
}

void context_note_sample(context_table *table, context_id context, interval_range range) {
    table->is_used = true;
    wear(table, context, range, 1.0 / SAMPLES_TO_WEAR);
    for (int row = 0; row < CONTEXT_ROWS; row++) {
        CELL(table->live_samples, row, context)++;
    }
}

void context_note_death(context_table *table, context_id context, interval_range range) {
    wear(table, context, range, 1 / (DEATHS_TO_WEAR * LOWER_CELL(table->live_samples, context)));
    for (int row = 0; row < CONTEXT_ROWS; row++) {
        CELL(table->live_samples, row, context)--;
    }
}

double context_excess(const context_table *table, context_id context) {
    return context == NO_CONTEXT ? INFINITY : LOWER_CELL(table->excess, context);
}

void contexts_advance(context_table *table, interval_range means, double elapsed_s, double age_s) {
    double kept = 1 - exponential_cdf(M_LN2 * elapsed_s / min(age_s, LONGEST_HALF_LIFE_S));
    for (int row = 0; table->is_used && row < CONTEXT_ROWS; row++) {
        for (int cell = 0; cell < CONTEXT_CELLS; cell++) {
            double worn = table->wear[row][cell];
            if (worn > 0) {
                table->excess[row][cell] +=
                    (float)(elapsed_s * max(0, min(worn, means.coarsest) - means.finest));
                atomic_store_explicit(&table->wear[row][cell], worn < 1 ? 0 : (float)(worn * kept),
                                      memory_order_relaxed);
            }
        }
    }
}

void contexts_clear(context_table *table) {
    for (int row = 0; table->is_used && row < CONTEXT_ROWS; row++) {
        for (int cell = 0; cell < CONTEXT_CELLS; cell++) {
            atomic_store_explicit(&table->wear[row][cell], 0, memory_order_relaxed);
            table->excess[row][cell] = table->live_samples[row][cell] = 0;
        }
    }
    table->is_used = false;
}
