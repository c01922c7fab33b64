#include "holders/search.h"

#include <string.h>

#include "base/hash.h"
#include "base/rounding.h"

enum {
    PREFETCH_DISTANCE = 8,
    MAX_SECOND_HOLDERS = 1 << 20,
    LARGE_OBJECT = 1 << 20, /* which may be mostly untouched */
};

uint32_t search_text(tenure_search *search, const char *text) {
    uint64_t hash = text ? XXH3_64bits(text, strlen(text)) | 1 : 0;
    uint32_t number = text ? number_map_get(&search->host->texts, hash) : 0;
    if (text && !number) {
        number = answer_add_text(search->host->answer, text);
        number_map_set(&search->host->texts, hash, number);
    }
    return number;
}

void tenure_search_give_up(tenure_search *search, const char *reason) {
    search->problem = search->problem ? search->problem : reason ? reason : "its tracer gave up";
}

/* Reaching objects */

/* A global is named by the word, and any other root by its range. */
static uint32_t place_of_root(tenure_search *search, uintptr_t word) {
    size_t count = search->roots.count;
    if (count == 0 || search->root.kind == ROOT_GLOBAL ||
        search->roots.items[count - 1].kind != search->root.kind ||
        search->roots.items[count - 1].name != search->root.name) {
        search->root.address = word;
        SCRATCH_APPEND(search->roots) = search->root;
    }
    return (uint32_t)search->roots.count - 1;
}

static void note_second_holder(tenure_search *search, uintptr_t object, uintptr_t word,
                               uint32_t field) {
    if (search->second_holders.count == MAX_SECOND_HOLDERS ||
        !address_set_has(&search->rooted, object)) {
        return;
    }
    if (search->source_kind == FROM_ROOTS && search->root.kind == ROOT_GLOBAL) {
        SCRATCH_APPEND(search->second_holders) =
            (reference){object, FROM_ROOT, 0, place_of_root(search, word)};
    } else if (search->source_kind == FROM_OBJECT &&
               are_of_one_kind(search, object, search->source.object)) {
        SCRATCH_APPEND(search->second_holders) =
            (reference){object, search->source.holder, field, search->source.root};
    }
}

static void reach(tenure_search *search, uintptr_t object, uintptr_t word, uint32_t field) {
    if (search->divert) {
        search->divert(search->divert_context, object);
        return;
    }
    if (search->queue.count == FROM_ROOT) {
        tenure_search_give_up(search, "it has over four billion objects");
    }
    if (search->problem) {
        return;
    }
    if (!address_set_add(&search->reached, object)) {
        note_second_holder(search, object, word, field);
    } else if (search->source_kind == FROM_OBJECT) {
        reference_append(&search->queue,
                         (reference){object, search->source.holder, field, search->source.root});
    } else {
        address_set_add(&search->rooted, object);
        reference_append(&search->queue,
                         (reference){object, FROM_ROOT, 0, place_of_root(search, word)});
    }
}

void tenure_search_reference(tenure_search *search, const char *field, const void *object) {
    if (object) {
        uint32_t name = search_text(search, field);
        reach(search, (uintptr_t)object, 0, name ? NAMED_FIELD | name : 0);
    }
}

__attribute__((no_sanitize_address, no_sanitize_thread)) static void
scan_words(void *context, address_range range) {
    tenure_search *search = context;
    const tenure_tracer *tracer = search->tracer;
    for (uintptr_t word = round_up(range.start, sizeof word); word + sizeof word <= range.end;
         word += sizeof word) {
        uintptr_t value = *(const uintptr_t *)word;
        bool is_doubtful = false;
        const void *object =
            value >= ARCH_MIN_PAGE_SIZE
                ? tracer->find_object(tracer->context, (const void *)value, &is_doubtful)
                : NULL;
        if (!object) {
            continue;
        }
        if (is_doubtful || search->source_kind == FROM_STALE_MEMORY) {
            if (!search->divert && !address_set_has(&search->reached, (uintptr_t)object)) {
                SCRATCH_APPEND(search->doubtful_pointers) = value;
            }
            continue;
        }
        if (search->source_kind == FROM_ROOTS && !search->divert && value != (uintptr_t)object) {
            __auto_type inner = &SCRATCH_APPEND(search->inner_roots);
            inner->object = (uintptr_t)object;
            inner->root = search->root;
            inner->root.address = word;
            continue;
        }
        uintptr_t field = word - search->source.object + 1;
        reach(search, (uintptr_t)object, word, field < NAMED_FIELD ? (uint32_t)field : 0);
    }
}

static bool can_scan(tenure_search *search) {
    if (!search->tracer->find_object) {
        tenure_search_give_up(search, "its tracer scans memory, but has no find_object");
    } else if (!search->host->knows_memory) {
        tenure_search_give_up(search, "/proc does not list the process's mappings");
    }
    return !search->problem;
}

void tenure_search_scan(tenure_search *search, const void *start, size_t size) {
    address_range range = {(uintptr_t)start, (uintptr_t)start + size};
    if (can_scan(search) && size < LARGE_OBJECT) {
        scan_words(search, range);
    } else if (can_scan(search)) {
        written_memory_visit(&search->host->memory, range, scan_words, search);
    }
}

void tenure_search_follow(tenure_search *search) {
    for (size_t i = 0; i < search->inner_roots.count; i++) {
        search->root = search->inner_roots.items[i].root;
        if (!address_set_has(&search->reached, search->inner_roots.items[i].object)) {
            reach(search, search->inner_roots.items[i].object, search->root.address, 0);
        }
    }
    search->inner_roots.count = 0;
    while (search->followed < search->queue.count && !search->problem) {
        size_t place = search->followed++;
        if (place + PREFETCH_DISTANCE < search->queue.count) {
            __builtin_prefetch(
                (const void *)packed_at(&search->queue.objects, place + PREFETCH_DISTANCE));
        }
        search->source_kind = FROM_OBJECT;
        search->source = reference_at(&search->queue, place);
        search->source.holder = (uint32_t)place;
        search->tracer->list_references(search->tracer->context, search,
                                        (const void *)search->source.object);
    }
    search->source_kind = FROM_ROOTS;
}

/* Roots */

void tenure_search_root(tenure_search *search, const char *name, const void *object) {
    search->root = (found_root){.kind = ROOT_RUNTIME, .name = search_text(search, name)};
    tenure_search_reference(search, NULL, object);
}

void tenure_search_exclude(tenure_search *search, const void *start, size_t size) {
    SCRATCH_APPEND(search->excluded) = range_at(start, size);
}

static void merge_exclusions(tenure_search *search) {
    SCRATCH_SORT(search->excluded, starts_before);
    address_range *ranges = search->excluded.items;
    size_t kept = 0;
    for (size_t i = 0; i < search->excluded.count; i++) {
        if (kept == 0 || ranges[i].start > ranges[kept - 1].end) {
            ranges[kept++] = ranges[i];
        } else if (ranges[i].end > ranges[kept - 1].end) {
            ranges[kept - 1].end = ranges[i].end;
        }
    }
    search->sorted_exclusions = search->excluded.count = kept;
}

static void scan_unless_excluded(tenure_search *search, address_range range) {
    if (search->sorted_exclusions != search->excluded.count) {
        merge_exclusions(search);
    }
    size_t first = SCRATCH_COUNT_UP_TO(search->excluded, range.start);
    for (size_t i = first ? first - 1 : 0; range.start < range.end && can_scan(search); i++) {
        address_range gap = i < search->excluded.count ? search->excluded.items[i]
                                                       : (address_range){range.end, range.end};
        address_range part = {range.start, gap.start < range.end ? gap.start : range.end};
        written_memory_visit(&search->host->memory, part, scan_words, search);
        range.start = gap.end > range.start ? gap.end : range.start;
    }
}

void search_scan_roots(tenure_search *search, address_range range, root_kind kind, uint32_t name) {
    search->root = (found_root){.kind = kind, .name = name};
    scan_unless_excluded(search, range);
}

void search_scan_stale(tenure_search *search, address_range range) {
    search->source_kind = FROM_STALE_MEMORY;
    scan_unless_excluded(search, range);
    search->source_kind = FROM_ROOTS;
}

void tenure_search_root_range(tenure_search *search, const char *name, const void *start,
                              size_t size) {
    search_scan_roots(search, range_at(start, size), ROOT_RUNTIME, search_text(search, name));
}

/* The whole */

static uintptr_t object_at(const tenure_search *search, uintptr_t address) {
    const tenure_tracer *tracer = search->tracer;
    bool is_doubtful = false;
    return tracer->find_object ? (uintptr_t)tracer->find_object(tracer->context,
                                                                (const void *)address, &is_doubtful)
                               : address;
}

static search_target *first_target_in(const tenure_search *search, uintptr_t object) {
    uint32_t number = object ? number_map_get(&search->targets_by_object, object) : 0;
    return number ? &search->targets.items[number - 1] : NULL;
}

static void index_targets(tenure_search *search) {
    for (uint32_t i = 0; i < search->targets.count; i++) {
        search_target *target = &search->targets.items[i];
        target->object = object_at(search, target->address);
        if (target->object && !first_target_in(search, target->object)) {
            number_map_set(&search->targets_by_object, target->object, i + 1);
        }
    }
}

/* A sample's true size is known, and a pointer beyond its end is no pointer to it. */
static void follow_doubtful_pointers(tenure_search *search) {
    search->root = (found_root){.kind = ROOT_MAPPING};
    while (search->doubtful_pointers.count > 0 && !search->is_collected) {
        uintptr_t pointer = search->doubtful_pointers.items[--search->doubtful_pointers.count];
        uintptr_t object = object_at(search, pointer);
        const search_target *target = first_target_in(search, object);
        if (!target || pointer <= target->address + target->size) {
            reach(search, object, 0, 0);
            tenure_search_follow(search);
        }
    }
}

static void place_targets(tenure_search *search) {
    for (uint32_t place = 0; place < search->queue.count; place++) {
        uint32_t number =
            number_map_get(&search->targets_by_object, packed_at(&search->queue.objects, place));
        if (number) {
            search->targets.items[number - 1].place = place + 1;
        }
    }
    for (size_t i = 0; i < search->targets.count; i++) {
        search_target *target = &search->targets.items[i];
        const search_target *first = first_target_in(search, target->object);
        target->place = first ? first->place : 0;
        bool is_unreached = target->object && !target->place;
        target->chain->reach = target->place && target->place <= search->surely_reached ? REACH_HELD
                               : !is_unreached        ? REACH_UNSURE
                               : search->is_collected ? REACH_GARBAGE
                                                      : REACH_LOST;
    }
}

void search_heap(tenure_search *search) {
    int64_t start_ns = os_monotonic_ns();
    for (size_t i = 0; i < search->host->own_memory.count; i++) {
        SCRATCH_APPEND(search->excluded) = search->host->own_memory.items[i];
    }
    search->source_kind = FROM_ROOTS;
    search->tracer->list_roots(search->tracer->context, search);
    tenure_search_follow(search);
    search->surely_reached = search->queue.count;
    if (!search->problem) {
        index_targets(search);
        follow_doubtful_pointers(search);
        place_targets(search);
        doubt_what_registers_could_hold(search);
        join_runs(search);
        build_chains(search);
    }
    search_answer *answer = search->host->answer;
    if (search->problem) {
        answer_refuse(answer, search->heap_id, search->problem);
    } else {
        answer->finished_holders = answer->holder_count;
        answer->finished_roots = answer->root_count;
        answer->outcomes[search->heap_id].duration_ns = os_monotonic_ns() - start_ns;
        answer->outcomes[search->heap_id].objects = search->surely_reached;
        answer->outcomes[search->heap_id].is_done = true;
    }
}
