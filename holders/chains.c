/* Turns the tree of paths into the chains of the answer. Chains share their holders. From
 * its third object on, a run of objects of one size and type is one holder, and so is all that lies
 * between a long chain's head and its tail. */
#include "holders/root_names.h"
#include "holders/search.h"

/* Where an object on a sample's path stands in its chain. */
typedef struct chain_place {
    uint32_t holder;   /* the one that it is, or is folded into; 0 before the root's object */
    uint32_t distance; /* from that one */
    uint32_t family;
    found_root *root, *rival;
    bool is_rival_local; /* it points into the middle of a list or a tree, and holds that node only
                          */
    uint16_t depth;      /* in holders */
} chain_place;

typedef struct chain_builder {
    tenure_search *search;
    search_answer *answer;

    /* A path can have millions of objects, so only those at which paths part keep their place. */
    address_set visited, forks; /* by place_key */
    SCRATCH_LIST(chain_place) places;
    number_map placed_forks;        /* by place_key: the index in `places` */
    SCRATCH_LIST(uint32_t) pending; /* of the path that is being placed */
} chain_builder;

static chain_family family_of(const tenure_search *search, reference entry) {
    uint32_t number = family_after_merges(&search->families, entry.family);
    return (chain_family){number, number ? search->families.items[number].members : 0};
}

static chain_holder describe(const chain_builder *builder, reference entry) {
    uintptr_t object = entry.object;
    const tenure_tracer *tracer = builder->search->tracer;
    const char *type = NULL;
    size_t size =
        tracer->measure ? tracer->measure(tracer->context, (const void *)object, &type) : 0;
    uint32_t target = number_map_get(&builder->search->targets_by_object, object);
    return (chain_holder){
        .address = object,
        .size = size,
        .stack_id = target ? builder->search->targets.items[target - 1].stack_id : 0,
        .type = search_text(builder->search, type),
        .heap_id = builder->search->heap_id,
        .family = family_of(builder->search, entry),
    };
}

static bool are_alike(const chain_holder *first, const chain_holder *second) {
    return first->size == second->size && first->type == second->type;
}

static uint32_t add_holder(search_answer *answer, chain_holder holder, chain_link link) {
    holder.link = link;
    answer->holders[++answer->holder_count] = holder;
    return answer->holder_count;
}

static chain_link link_to(chain_place before, reference entry) {
    return (chain_link){before.holder, entry.field, before.distance};
}

/* Two objects of one size may be unrelated, but three in a row hardly are. It takes more if they
 * are known to come from different stacks, which may or may not be one site. */
static bool folds_into(const search_answer *answer, const chain_holder *run,
                       const chain_holder *next) {
    bool stacks_differ = run->stack_id && next->stack_id && run->stack_id != next->stack_id;
    enum { LIKE_PREDECESSORS = 2, IF_STACKS_DIFFER = 7 };
    int missing = stacks_differ ? IF_STACKS_DIFFER : LIKE_PREDECESSORS;
    for (const chain_holder *before = run;
         before != answer->holders && missing > 0 && are_alike(before, next);
         before = &answer->holders[before->link.holder]) {
        missing--;
    }
    return run->is_cut || missing == 0;
}

/* The rival that counts is the one that is met first, since it holds the most. */
static chain_place with_roots(tenure_search *search, chain_place place, reference entry) {
    uint32_t own_family = family_of(search, entry).number;
    bool is_inner = entry.holder != FROM_ROOT && own_family == place.family;
    if (entry.holder == FROM_ROOT) {
        place.root = &search->roots.items[entry.root];
    }
    if (!place.rival || (place.is_rival_local && is_inner)) {
        place.rival = rival_for(search, entry.object, place.root);
        place.is_rival_local = true;
    }
    place.is_rival_local &= is_inner;
    place.family = own_family;
    return place;
}

static chain_place place_after(chain_builder *builder, chain_place place, reference entry) {
    chain_holder object = describe(builder, entry);
    chain_holder *run = &builder->answer->holders[place.holder];
    place = with_roots(builder->search, place, entry);
    if (entry.holder != FROM_ROOT && folds_into(builder->answer, run, &object)) {
        place.distance++;
        run->stack_id = run->stack_id || run->is_cut ? run->stack_id : object.stack_id;
        return place;
    }
    object.is_cut = ++place.depth == CHAIN_HEAD;
    place.holder = add_holder(builder->answer, object, link_to(place, entry));
    place.distance = 0;
    return place;
}

/* Past a cut, the last few holders are spelt out again. */
static chain_link link_with_tail(const chain_builder *builder, chain_place before, reference entry,
                                 int tail) {
    if (tail == 0 || before.distance == 0 || !builder->answer->holders[before.holder].is_cut) {
        return link_to(before, entry);
    }
    reference above = joined_reference_at(builder->search, entry.holder);
    before.distance--;
    chain_link link = link_with_tail(builder, before, above, tail - 1);
    return (chain_link){add_holder(builder->answer, describe(builder, above), link), entry.field,
                        0};
}

static uint32_t holder_of(const chain_builder *builder, uint32_t index) {
    return joined_reference_at(builder->search, index).holder;
}

/* Only where a path enters or leaves a family can a rival matter. */
static void mark_path(chain_builder *builder, uint32_t sample_index) {
    tenure_search *search = builder->search;
    reference below = joined_reference_at(search, sample_index);
    address_set_add(&search->on_paths, below.object);
    while (below.holder != FROM_ROOT) {
        reference entry = joined_reference_at(search, below.holder);
        if (entry.family != below.family) {
            address_set_add(&search->on_paths, below.object);
        }
        if (entry.family != below.family || entry.holder == FROM_ROOT) {
            address_set_add(&search->on_paths, entry.object);
        }
        if (!address_set_add(&builder->visited, place_key(below.holder))) {
            address_set_add(&builder->forks, place_key(below.holder));
            return;
        }
        below = entry;
    }
}

/* From the root's side, and only the part that no other path has shared yet. */
static chain_place place_path(chain_builder *builder, uint32_t index) {
    uint32_t placed = 0;
    for (;
         index != FROM_ROOT && !(placed = number_map_get(&builder->placed_forks, place_key(index)));
         index = holder_of(builder, index)) {
        SCRATCH_APPEND(builder->pending) = index;
    }
    chain_place place = builder->places.items[placed];
    while (builder->pending.count > 0) {
        index = builder->pending.items[--builder->pending.count];
        place = place_after(builder, place, joined_reference_at(builder->search, index));
        if (address_set_has(&builder->forks, place_key(index))) {
            SCRATCH_APPEND(builder->places) = place;
            number_map_set(&builder->placed_forks, place_key(index),
                           (uint32_t)builder->places.count - 1);
        }
    }
    return place;
}

static bool is_reached_before(const void *first, const void *second) {
    return (*(search_target *const *)first)->place < (*(search_target *const *)second)->place;
}

void build_chains(tenure_search *search) {
    chain_builder builder = {search, .answer = search->host->answer};
    SCRATCH_APPEND(builder.places) = (chain_place){0}; /* before any root */
    SCRATCH_LIST(search_target *) held = {0};
    for (size_t i = 0; i < search->targets.count; i++) {
        search_target *target = &search->targets.items[i];
        if (target->chain->reach == REACH_HELD) {
            SCRATCH_APPEND(held) = target;
            mark_path(&builder, target->place - 1);
        }
    }
    find_rivals(search);
    family_merge_siblings(&search->families);
    SCRATCH_SORT(held, is_reached_before); /* so that a list is placed piece by piece */
    for (size_t i = 0; i < held.count; i++) {
        reference entry = joined_reference_at(search, held.items[i]->place - 1);
        chain_place before = place_path(&builder, entry.holder);
        chain_place own = with_roots(search, before, entry);
        sample_chain *chain = held.items[i]->chain;
        chain->link = link_with_tail(&builder, before, entry, CHAIN_TAIL);
        chain->type = describe(&builder, entry).type;
        chain->family = family_of(search, entry);
        chain->root = name_root(search->namer, own.root);
        chain->rival =
            own.rival ? name_root(search->namer, own.rival) : name_alias(search->namer, own.root);
    }
}
