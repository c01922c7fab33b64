#include "checkpoint/abridgement.h"

#include "base/chance.h"

/* Bytes: what every chunk has, a first guess at an item, and what none is less than. */
enum { FIXED_SIZE = 7000, USUAL_ITEM_SIZE = 100, SMALLEST_ITEM_SIZE = 50 };

enum { MIN_ITEMS = 64, ITEMS_PER_IDLE_STACK = 8, EXACT_LOST_SAMPLES = 32 };

/* The least at which no more than `count` samples stay. */
static double interval_that_keeps(size_t count, sample_view *view, sample_test *is_reported,
                                  void *context) {
    uint32_t dropped_at[THINNING_LEVELS + 1] = {0};
    size_t left = 0;
    for (sample_batch batch = {0}; view_next_samples(view, &batch);) {
        for (size_t i = 0; i < batch.count; i++) {
            if (is_reported(context, &batch.samples[i].copy)) {
                dropped_at[thinning_fatal_level(&batch.samples[i].copy.details)]++;
                left++;
            }
        }
    }
    double interval = 0;
    for (unsigned level = 0; left > count; level++) {
        left -= dropped_at[level];
        interval = thinning_interval_at(level);
    }
    return interval;
}

void abridgement_plan(abridgement *plan, sample_view *view, uint64_t wanted_size,
                      double allocated_bytes, sample_test *is_reported, void *context) {
    double item_size = plan->bytes_per_item ? plan->bytes_per_item : USUAL_ITEM_SIZE;
    size_t room = rounded(max(MIN_ITEMS, ((double)wanted_size - FIXED_SIZE) / item_size));
    *plan = (abridgement){.bytes_per_item = item_size};
    if (view->sample_count + view->stack_count <= room) {
        return;
    }
    size_t stacks = room / ITEMS_PER_IDLE_STACK;
    if (view->sample_count > room - stacks) {
        plan->interval = interval_that_keeps(room - stacks, view, is_reported, context);
    } else {
        stacks = room - view->sample_count;
    }
    plan->least_allocated_bytes = allocated_bytes / (double)stacks; /* no more can have as much */
}

/* No stack's loss may vanish, or the cap would decide what --fail-on says. So its first lost
 * samples are all written, and later ones ever more rarely. That goes by their order and not by
 * their own tickets, so the sums stay unbiased. */
bool abridgement_keeps_sample(abridgement *plan, sample_details *details, uint64_t sampled_size,
                              bool is_lost) {
    stack *owner = details->stack;
    double interval = plan->interval;
    if (is_lost) {
        bool is_early = owner->in_chunk.lost_samples++ < EXACT_LOST_SAMPLES;
        interval = is_early || plan->keeps_all_lost
                       ? 0
                       : min(interval, owner->in_chunk.lost_bytes / EXACT_LOST_SAMPLES);
        owner->in_chunk.lost_bytes += sample_weight(details);
    }
    float probability = (float)sampling_probability((double)sampled_size, interval);
    if (probability < details->odds.probability) {
        if (details->odds.ticket >= probability) {
            return false;
        }
        details->odds.probability = probability;
    }
    owner->in_chunk.has_sample = true;
    plan->items++;
    return true;
}

void abridgement_want_stack(abridgement *plan, uint64_t stack_id) {
    plan->is_wanted[stack_id % WANTED_STACK_FLAGS] = true;
}

bool abridgement_keeps_stack(abridgement *plan, const struct viewed_stack *viewed) {
    stack *owner = viewed->owner;
    bool is_needed = owner->in_chunk.has_sample || is_waiting(owner) ||
                     plan->is_wanted[owner->id % WANTED_STACK_FLAGS];
    bool is_heavy = viewed->allocated_bytes >= plan->least_allocated_bytes;
    owner->in_chunk = (stack_in_chunk){0};
    plan->items += !is_needed && is_heavy;
    return is_needed || is_heavy;
}

void abridgement_note_size(abridgement *plan, uint64_t chunk_size) {
    if (plan->items >= MIN_ITEMS / 2) {
        plan->bytes_per_item =
            max(SMALLEST_ITEM_SIZE, ((double)chunk_size - FIXED_SIZE) / (double)plan->items);
    }
}
