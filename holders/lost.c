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
    address_set unreached;
    packed_list objects; /* the same, by address */
    uint32_t *leaders;   /* beside those; 0 for one that leads its group */
    uint32_t current;
} lost_groups;

static uint32_t leader_of(lost_groups *groups, uint32_t member) {
    uint32_t *leaders = groups->leaders;
    while (leaders[member] && leaders[leaders[member]]) {
        member = leaders[member] = leaders[leaders[member]];
    }
    return leaders[member] ? leaders[member] : member;
}

/* Those that the heap did not list are all in one group. */
enum { UNLISTED = 1 };

static uint32_t group_of(lost_groups *groups, uintptr_t object) {
    if (!address_set_has(&groups->unreached, object)) {
        return leader_of(groups, UNLISTED);
    }
    size_t place = 0;
    for (size_t left = groups->objects.count; left > 1; left -= left / 2) {
        place += packed_at(&groups->objects, place + left / 2) <= object ? left / 2 : 0;
    }
    return leader_of(groups, (uint32_t)place);
}

static void add_if_lost(void *context, uintptr_t object) {
    lost_groups *groups = context;
    if (!address_set_has(&groups->search->reached, object)) {
        address_set_add(&groups->unreached, object);
    }
}

static void append_object(void *objects, uintptr_t object) {
    packed_append(objects, object);
}

static void join_if_lost(void *context, uintptr_t object) {
    lost_groups *groups = context;
    if (!address_set_has(&groups->search->reached, object)) {
        uint32_t leader = leader_of(groups, groups->current);
        uint32_t other = group_of(groups, object);
        groups->leaders[other] = other == leader ? 0 : leader;
    }
}

static void form_groups(lost_groups *groups) {
    tenure_search *search = groups->search;
    const tenure_tracer *tracer = search->tracer;
    search->divert_context = groups;
    search->divert = add_if_lost;
    if (tracer->list_objects) {
        tracer->list_objects(tracer->context, search);
    }
    while (groups->objects.count <= UNLISTED) {
        packed_append(&groups->objects, 0);
    }
    address_set_visit(&groups->unreached, append_object, &groups->objects);
    groups->leaders = scratch_map(groups->objects.count * sizeof *groups->leaders);
    search->divert = join_if_lost;
    for (groups->current = UNLISTED + 1; groups->current < groups->objects.count;
         groups->current++) {
        tracer->list_references(tracer->context, search,
                                (const void *)packed_at(&groups->objects, groups->current));
    }
    search->divert = NULL;
}

/* Whichever thread allocated a block, any other may have been handed it. */
static bool has_other_threads(const host_image *host) {
    for (size_t i = 0; i < host->threads.count; i++) {
        int os_id = host->threads.items[i].os_id;
        if (os_id != 0 && os_id != host->snapshot->own_id) {
            return true;
        }
    }
    return false;
}

enum { ANY_GROUP = -1 };

/* Samples of threads that are gone count together. */
static uint64_t tally_key(const tenure_search *search, const search_target *target, int64_t group) {
    int thread = thread_snapshot_find(search->host->snapshot, target->thread) ? target->thread : 0;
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
        if (target->chain->reach == REACH_LOST) {
            if (groups.objects.count == 0) {
                form_groups(&groups);
            }
            count_under(&tally, tally_key(search, target, ANY_GROUP));
            count_under(&tally, tally_key(search, target, group_of(&groups, target->object)));
        }
    }
    for (search_target *target = search->targets.items; target < end; target++) {
        if (target->chain->reach == REACH_LOST &&
            number_map_get(&tally, tally_key(search, target, ANY_GROUP)) <
                ENOUGH_GROUPS *
                    number_map_get(&tally,
                                   tally_key(search, target, group_of(&groups, target->object)))) {
            target->chain->reach = REACH_UNSURE;
        }
    }
}
