/* Turns the tree of shortest paths into the chains of the answer. Chains share their holders. From
 * its third object on, a run of objects of one size and type is one holder, and so is all that lies
 * between a long chain's head and its tail. */
#include "holders/root_names.h"
#include "holders/search.h"

/* Where an object on a sample's path stands in its chain. */
typedef struct chain_place {
    uint32_t holder;   /* the one that it is, or is folded into; 0 until it is placed */
    uint32_t distance; /* from that one */
    uint32_t root;
    uint16_t depth; /* in holders */
} chain_place;

typedef struct chain_builder {
    tenure_search *search;
    search_answer *answer;
    chain_place *places; /* beside the queue */
} chain_builder;

static path_holder describe(const chain_builder *builder, uintptr_t object) {
    const tenure_tracer *tracer = builder->search->tracer;
    const char *type = NULL;
    size_t size =
        tracer->measure ? tracer->measure(tracer->context, (const void *)object, &type) : 0;
    uint32_t target = number_map_get(&builder->search->targets_by_object, object);
    return (path_holder){
        .address = object,
        .size = size,
        .stack_id = target ? builder->search->targets.items[target - 1].stack_id : 0,
        .type = search_text(builder->search, type),
        .heap_id = builder->search->heap_id,
    };
}

static bool are_alike(const path_holder *first, const path_holder *second) {
    return first->size == second->size && first->type == second->type;
}

static uint32_t add_holder(search_answer *answer, path_holder holder, path_link link) {
    holder.link = link;
    answer->holders[++answer->holder_count] = holder;
    return answer->holder_count;
}

static path_link link_to(const chain_builder *builder, const reached_object *entry) {
    if (entry->holder == FROM_ROOT) {
        return (path_link){0};
    }
    const chain_place *before = &builder->places[entry->holder];
    return (path_link){before->holder, entry->field, before->distance};
}

/* Two objects of one size may be unrelated, but three in a row hardly are. It takes more if they
 * are known to come from different stacks, which may or may not be one site. */
static bool folds_into(const search_answer *answer, const path_holder *run,
                       const path_holder *next) {
    bool stacks_differ = run->stack_id && next->stack_id && run->stack_id != next->stack_id;
    int missing = stacks_differ ? 7 : 2;
    for (const path_holder *before = run;
         before != answer->holders && missing > 0 && are_alike(before, next);
         before = &answer->holders[before->link.holder]) {
        missing--;
    }
    return run->is_cut || missing == 0;
}

static void place_object(const chain_builder *builder, root_namer *namer, size_t index) {
    const reached_object *entry = &builder->search->queue.items[index];
    chain_place *place = &builder->places[index];
    path_holder object = describe(builder, entry->address);
    if (entry->holder == FROM_ROOT) {
        place->root = name_root(namer, &builder->search->roots.items[entry->field]);
    } else {
        *place = builder->places[entry->holder];
        path_holder *run = &builder->answer->holders[place->holder];
        if (folds_into(builder->answer, run, &object)) {
            place->distance++;
            run->stack_id = run->stack_id || run->is_cut ? run->stack_id : object.stack_id;
            return;
        }
    }
    object.is_cut = ++place->depth == CHAIN_HEAD;
    place->distance = 0;
    place->holder = add_holder(builder->answer, object, link_to(builder, entry));
}

/* Past a cut, the last few holders are spelt out again. */
static path_link link_with_tail(const chain_builder *builder, size_t index, int tail) {
    const reached_object *entry = &builder->search->queue.items[index];
    path_link link = link_to(builder, entry);
    if (tail > 0 && link.skipped > 0 && builder->answer->holders[link.holder].is_cut) {
        path_holder holder = describe(builder, builder->search->queue.items[entry->holder].address);
        path_link before = link_with_tail(builder, entry->holder, tail - 1);
        return (path_link){add_holder(builder->answer, holder, before), entry->field, 0};
    }
    return link;
}

typedef SCRATCH_LIST(uint32_t) place_stack;

/* From the root's side, and only the part that no other path has shared yet. */
static void place_path(const chain_builder *builder, root_namer *namer, place_stack *pending,
                       uint32_t index) {
    for (; index != FROM_ROOT && !builder->places[index].holder;
         index = builder->search->queue.items[index].holder) {
        SCRATCH_APPEND(*pending) = index;
    }
    while (pending->count > 0) {
        place_object(builder, namer, pending->items[--pending->count]);
    }
}

void build_chains(tenure_search *search) {
    chain_builder builder = {search, search->host->answer,
                             scratch_map(search->surely_reached * sizeof(chain_place))};
    const search_target *end = search->targets.items + search->targets.count;
    root_namer namer = {.search = search};
    place_stack pending = {0};
    for (const search_target *target = search->targets.items; target < end; target++) {
        if (target->path->reach == REACH_HELD) {
            const reached_object *entry = &search->queue.items[target->place - 1];
            place_path(&builder, &namer, &pending, entry->holder);
            target->path->link = link_with_tail(&builder, target->place - 1, CHAIN_TAIL);
            target->path->root = entry->holder == FROM_ROOT
                                     ? name_root(&namer, &search->roots.items[entry->field])
                                     : builder.places[entry->holder].root;
        }
    }
}
