#include "sampler/sample_table.h"

#include <string.h>

#include "base/chance.h"

/* Levels are the upper bits of a float. */
enum { LEVEL_SHIFT = 19, FIRST_LEVEL = 127 << 4 };

double thinning_interval_at(unsigned level) {
    uint32_t bits = (FIRST_LEVEL + level) << LEVEL_SHIFT;
    float interval = 0;
    memcpy(&interval, &bits, sizeof interval);
    return interval;
}

unsigned thinning_fatal_level(const sample_details *details) {
    float endured = (float)((double)details->size / exponential_quantile(details->odds.ticket));
    uint32_t bits = 0;
    memcpy(&bits, &endured, sizeof bits);
    return (unsigned)min(max((double)(bits >> LEVEL_SHIFT) + 1 - FIRST_LEVEL, 0), THINNING_LEVELS);
}

static double choose_interval(const sample_table *table, size_t slots) {
    /* Two rounds of 32 bins, since a bin for each level would not fit on a small stack. */
    enum { BINS = 32 };
    size_t to_drop = (table->count + 3) / 4;
    unsigned level = 0;
    for (unsigned width = BINS; width > 0; width /= BINS) {
        uint32_t fatal[BINS] = {0};
        size_t live = 0;
        for (size_t slot = 0; slot < slots; slot++) {
            if (*slot_address(table, slot)) {
                unsigned bin = (thinning_fatal_level(slot_details(table, slot)) - level) / width;
                fatal[bin % BINS] += bin < BINS;
                live++;
            }
        }
        to_drop = to_drop < live / 2 ? to_drop : live / 2; /* a sweep may have just emptied it */
        for (unsigned bin = 0; bin + 1 < BINS && level < THINNING_LEVELS && fatal[bin] < to_drop;
             bin++) {
            to_drop -= fatal[bin];
            level += width;
        }
    }
    return thinning_interval_at(level);
}

double thin_samples(sample_table *table) {
    size_t slots = table->used_blocks * SAMPLES_PER_BLOCK;
    double interval = choose_interval(table, slots);
    for (size_t slot = 0; slot < slots; slot++) {
        const sample_details *details = slot_details(table, slot);
        float probability = (float)sampling_probability((double)details->size, interval);
        if (*slot_address(table, slot) && probability < details->odds.probability &&
            details->odds.ticket < probability) {
            sample_table_reweigh(table, slot, details->size, probability);
        }
        while (details->odds.ticket >= probability && *slot_address(table, slot)) {
            sample_table_kill(table, slot, *slot_address(table, slot));
        }
    }
    sample_table_reap_dead(table);
    return interval;
}
