#include "analysis/chain.h"

/* A holder's size is its block's, and a sample's is what was asked for. */
enum { MAX_ROUNDING = 31 };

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
    APPEND(steps) = (chain_step){name_of(wrappers, sample->measured_type, sample->trace),
                                 sample->object_size, 1, NULL, .family = sample->family};
    for (const tenure_link *link = sample->link; link; link = link->holder->link) {
        const tenure_holder *holder = link->holder;
        bool has_gap = holder->is_cut && link->skipped > 0;
        if (has_gap) {
            APPEND(steps) =
                (chain_step){NULL, 0, link->skipped, (char *)link->field, .is_gap = true};
        }
        APPEND(steps) =
            (chain_step){name_of(wrappers, holder->type, holder->trace), holder->size,
                         1 + (has_gap ? 0 : link->skipped), has_gap ? NULL : (char *)link->field,
                         .family = holder->family};
    }
    if (steps.count > 1 && steps.items[1].size - sample->object_size <= MAX_ROUNDING) {
        steps.items->size = steps.items[1].size;
    }
    return steps;
}

static bool share_a_family(const chain_step *a, const chain_step *b) {
    return a->family.size > 1 && a->family.id == b->family.id;
}

/* The steps from `first` on that are of its family, and the gaps between them. */
static size_t family_end(const chain *steps, size_t first) {
    size_t end = first + 1;
    for (size_t i = end; i < steps->count; i++) {
        if (share_a_family(&steps->items[first], &steps->items[i])) {
            end = i + 1;
        } else if (!steps->items[i].is_gap) {
            break;
        }
    }
    return end;
}

/* Makes one step of them, unless that would hide what tells them apart: they are of several sites,
 * and either differ in size or are all there is. */
static bool fold_family(const chain_step *first, const chain_step *end, chain_step *folded) {
    bool has_one_name = true;
    bool has_one_size = true;
    uint64_t on_path = 0;
    *folded = *first;
    for (const chain_step *each = first; each < end; each++) {
        has_one_name &= !each->name || !folded->name || strcmp(each->name, folded->name) == 0;
        has_one_size &= each->is_gap || each->size == first->size;
        folded->name = folded->name ? folded->name : each->name;
        on_path += each->count;
    }
    folded->count = on_path > first->family.size ? on_path : first->family.size;
    return has_one_name || (has_one_size && on_path < first->family.size);
}

/* A path passes through a few nodes of a tree, and one value of a table, but stands for all. */
static void fold_families(chain *steps) {
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < steps->count; first = end) {
        end = family_end(steps, first);
        chain_step folded;
        if (fold_family(steps->items + first, steps->items + end, &folded)) {
            steps->items[kept++] = folded;
            continue;
        }
        for (size_t i = first; i < end; i++) {
            steps->items[kept] = steps->items[i];
            steps->items[kept].is_partial = true;
            steps->items[kept++].family = (tenure_family){0};
        }
    }
    steps->count = kept;
}

/* The name of a field tells more than that two containers are of one type. */
static bool can_join(const chain_step *run, const chain_step *next) {
    bool has_telling_field = run->field && run->field[0] != '+' && run->size != next->size;
    return !run->is_gap && !next->is_gap && !has_telling_field && run->family.size <= 1 &&
           next->family.size <= 1 &&
           (run->name && next->name ? strcmp(run->name, next->name) == 0 : run->size == next->size);
}

chain chain_to(wrapper_filter *wrappers, const tenure_sample *sample) {
    chain backwards = steps_backwards(wrappers, sample);
    fold_families(&backwards);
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
