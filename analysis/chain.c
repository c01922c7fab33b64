#include "analysis/chain.h"

/* A holder's size is its block's, and a sample's is what was asked for. */
enum { MOST_ROUNDING = 31 };

static const char *name_of(wrapper_filter *wrappers, const char *type, const tenure_trace *trace) {
    if (type || !trace) {
        return type;
    }
    const tenure_location *site = find_site(wrappers, trace).location;
    return trace->type ? trace->type : site ? site->function : NULL;
}

/* From the sample's side, with fields that belong to the chunk. */
static chain steps_backwards(wrapper_filter *wrappers, const tenure_sample *sample) {
    chain steps = {0};
    APPEND(steps) =
        (chain_step){name_of(wrappers, NULL, sample->trace), sample->object_size, 1, NULL, false};
    for (const tenure_link *link = sample->link; link; link = link->holder->link) {
        const tenure_holder *holder = link->holder;
        bool has_gap = holder->is_cut && link->skipped > 0;
        if (has_gap) {
            APPEND(steps) = (chain_step){NULL, 0, link->skipped, (char *)link->field, true};
        }
        APPEND(steps) = (chain_step){name_of(wrappers, holder->type, holder->trace), holder->size,
                                     1 + (has_gap ? 0 : link->skipped),
                                     has_gap ? NULL : (char *)link->field, false};
    }
    if (steps.count > 1 && steps.items[1].size - sample->object_size <= MOST_ROUNDING) {
        steps.items->size = steps.items[1].size;
    }
    return steps;
}

static bool can_join(const chain_step *run, const chain_step *next) {
    return !run->is_gap && !next->is_gap &&
           (run->name && next->name ? strcmp(run->name, next->name) == 0 : run->size == next->size);
}

chain chain_to(wrapper_filter *wrappers, const tenure_sample *sample) {
    chain backwards = steps_backwards(wrappers, sample);
    chain steps = {0};
    for (size_t end = backwards.count; end > 0;) {
        const chain_step *first = &backwards.items[--end];
        chain_step run = *first;
        for (; end > 0 && can_join(&run, &backwards.items[end - 1]); end--) {
            const chain_step *next = &backwards.items[end - 1];
            run.name = run.name ? run.name : next->name;
            run.count += next->count;
            run.field = next->field;
        }
        /* Two objects are not taken for one kind by their size alone. */
        if (run.count == 2 && first->count == 1 && !first->name != !backwards.items[end].name) {
            run = *first;
            end++;
        }
        run.field = run.field ? copy_string(run.field) : NULL;
        APPEND(steps) = run;
    }
    free(backwards.items);
    return steps;
}

void chain_free(chain *steps) {
    for (size_t i = 0; i < steps->count; i++) {
        free(steps->items[i].field);
    }
    free(steps->items);
}
