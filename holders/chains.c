/* Turns the tree of shortest paths into the chains of the answer. Chains share their holders. From
 * its third object on, a run of objects of one size and type is one holder, and so is all that lies
 * between a long chain's head and its tail. */
#include "holders/root_names.h"
#include "holders/search.h"

/* Where an object on a sample's path stands in its chain. */
typedef struct chain_place {
    uint32_t holder;   /* the one that it is, or is folded into; 0 before the root's object */
    uint32_t distance; /* from that one */
    uint32_t root;
    uint16_t depth; /* in holders */
} chain_place;

typedef struct chain_builder {
    tenure_search *search;
    search_answer *answer;
    root_namer namer;

    /* A path can have millions of objects, so only those at which paths part keep their place. */
    address_set on_paths, forks; /* by key_of */
    SCRATCH_LIST(chain_place) places;
    number_map placed_forks;        /* by key_of: one more than the index in `places` */
    SCRATCH_LIST(uint32_t) pending; /* of the path that is being placed */
} chain_builder;

static chain_holder describe(const chain_builder *builder, uintptr_t object) {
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

static chain_place place_after(chain_builder *builder, chain_place place, reference entry) {
    chain_holder object = describe(builder, entry.object);
    chain_holder *run = &builder->answer->holders[place.holder];
    if (entry.holder == FROM_ROOT) {
        place.root = name_root(&builder->namer, &builder->search->roots.items[entry.root]);
    } else if (folds_into(builder->answer, run, &object)) {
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
    return (chain_link){add_holder(builder->answer, describe(builder, above.object), link),
                        entry.field, 0};
}

/* A place in the queue, as a key of sets and maps. */
static uintptr_t key_of(uint32_t index) {
    return ((uintptr_t)index + 1) * sizeof(uintptr_t);
}

static uint32_t holder_of(const chain_builder *builder, uint32_t index) {
    return joined_reference_at(builder->search, index).holder;
}

static void mark_path(chain_builder *builder, uint32_t index) {
    while (index != FROM_ROOT && address_set_add(&builder->on_paths, key_of(index))) {
        index = holder_of(builder, index);
    }
    address_set_add(&builder->forks, key_of(index));
}

/* From the root's side, and only the part that no other path has shared yet. */
static chain_place place_path(chain_builder *builder, uint32_t index) {
    uint32_t placed = 0;
    for (; index != FROM_ROOT && !(placed = number_map_get(&builder->placed_forks, key_of(index)));
         index = holder_of(builder, index)) {
        SCRATCH_APPEND(builder->pending) = index;
    }
    chain_place place = placed ? builder->places.items[placed - 1] : (chain_place){0};
    while (builder->pending.count > 0) {
        index = builder->pending.items[--builder->pending.count];
        place = place_after(builder, place, joined_reference_at(builder->search, index));
        if (address_set_has(&builder->forks, key_of(index))) {
            SCRATCH_APPEND(builder->places) = place;
            number_map_set(&builder->placed_forks, key_of(index), (uint32_t)builder->places.count);
        }
    }
    return place;
}

static bool is_reached_before(const void *first, const void *second) {
    return (*(search_target *const *)first)->place < (*(search_target *const *)second)->place;
}

void build_chains(tenure_search *search) {
    chain_builder builder = {search, search->host->answer, .namer.search = search};
    SCRATCH_LIST(search_target *) held = {0};
    for (size_t i = 0; i < search->targets.count; i++) {
        search_target *target = &search->targets.items[i];
        if (target->chain->reach == REACH_HELD) {
            SCRATCH_APPEND(held) = target;
            mark_path(&builder, holder_of(&builder, target->place - 1));
        }
    }
    SCRATCH_SORT(held, is_reached_before); /* so that a list is placed piece by piece */
    for (size_t i = 0; i < held.count; i++) {
        reference entry = joined_reference_at(search, held.items[i]->place - 1);
        chain_place before = place_path(&builder, entry.holder);
        held.items[i]->chain->link = link_with_tail(&builder, before, entry, CHAIN_TAIL);
        held.items[i]->chain->root =
            entry.holder == FROM_ROOT ? name_root(&builder.namer, &search->roots.items[entry.root])
                                      : before.root;
    }
}
