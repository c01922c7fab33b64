/* The clone lacks the registers of the host's other threads, and one of them may hold the only
 * pointer to an object, and so to all that hangs from it. But a thread has few registers: it cannot
 * be holding many objects from one stack that are not linked to one another. */
#include "base/hash.h"
#include "holders/search.h"

/* How many separate groups a thread's samples from one stack must form. */
enum { ENOUGH_GROUPS = 8 };

/* The objects that were not reached, in groups that pointers link in either direction. */
typedef struct lost_groups {
    tenure_search *search;
    SCRATCH_LIST(struct {
        uintptr_t address;
        uint32_t leader;
    })
    objects; /* by address */
    uint32_t current;
} lost_groups;

static uint32_t leader_of(lost_groups *groups, uint32_t member) {
    __auto_type objects = groups->objects.items;
    while (objects[member].leader != member) {
        member = objects[member].leader = objects[objects[member].leader].leader;
    }
    return member;
}

/* Those that the heap did not list are all in the first group. */
static uint32_t group_of(lost_groups *groups, uintptr_t object) {
    uint32_t place = (uint32_t)SCRATCH_COUNT_UP_TO(groups->objects, object) - 1;
    return leader_of(groups, groups->objects.items[place].address == object ? place : 0);
}

static void add_if_lost(void *context, uintptr_t object) {
    lost_groups *groups = context;
    if (!address_set_has(&groups->search->reached, object)) {
        SCRATCH_APPEND(groups->objects).address = object;
    }
}

static void join_if_lost(void *context, uintptr_t object) {
    lost_groups *groups = context;
    if (!address_set_has(&groups->search->reached, object)) {
        uint32_t leader = leader_of(groups, groups->current);
        groups->objects.items[group_of(groups, object)].leader = leader;
    }
}

static void form_groups(lost_groups *groups) {
    tenure_search *search = groups->search;
    const tenure_tracer *tracer = search->tracer;
    SCRATCH_APPEND(groups->objects).address = 0;
    search->divert_context = groups;
    search->divert = add_if_lost;
    if (tracer->list_objects) {
        tracer->list_objects(tracer->context, search);
    }
    SCRATCH_SORT(groups->objects, starts_before);
    for (uint32_t i = 0; i < groups->objects.count; i++) {
        groups->objects.items[i].leader = i;
    }
    search->divert = join_if_lost;
    for (groups->current = 1; groups->current < groups->objects.count; groups->current++) {
        tracer->list_references(tracer->context, search,
                                (const void *)groups->objects.items[groups->current].address);
    }
    search->divert = NULL;
}

/* Whichever thread allocated a block, any other may have been handed it. */
static bool has_other_threads(const host_image *host) {
    for (size_t i = 0; i < host->threads.count; i++) {
        int os_id = host->threads.items[i].os_id;
        if (os_id != 0 && os_id != host->census->own_id) {
            return true;
        }
    }
    return false;
}

enum { ANY_GROUP = -1 };

/* Samples of threads that are gone count together. */
static uint64_t tally_key(const tenure_search *search, const search_target *target, int64_t group) {
    int thread = census_find(search->host->census, target->thread) ? target->thread : 0;
    int64_t parts[] = {(int64_t)target->stack_id, thread, group};
    return XXH3_64bits(parts, sizeof parts) | 1;
}

static void count_under(number_map *tally, uint64_t key) {
    number_map_set(tally, key, number_map_get(tally, key) + 1);
}

void doubt_what_registers_could_hold(tenure_search *search) {
    if (!search->tracer->find_object) {
        return; /* the runtime has listed its registers among the roots */
    }
    if (!has_other_threads(search->host)) {
        return;
    }
    lost_groups groups = {.search = search};
    number_map tally = {0};
    search_target *end = search->targets.items + search->targets.count;
    for (const search_target *target = search->targets.items; target < end; target++) {
        if (target->path->reach == REACH_LOST) {
            if (groups.objects.count == 0) {
                form_groups(&groups);
            }
            count_under(&tally, tally_key(search, target, ANY_GROUP));
            count_under(&tally, tally_key(search, target, group_of(&groups, target->object)));
        }
    }
    for (search_target *target = search->targets.items; target < end; target++) {
        if (target->path->reach == REACH_LOST &&
            number_map_get(&tally, tally_key(search, target, ANY_GROUP)) <
                ENOUGH_GROUPS *
                    number_map_get(&tally,
                                   tally_key(search, target, group_of(&groups, target->object)))) {
            target->path->reach = REACH_UNSURE;
        }
    }
}
