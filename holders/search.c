#include "holders/search.h"

#include <string.h>

#include "base/hash.h"
#include "base/rounding.h"
#include "format/heap_names.h"
#include "holders/root_names.h"
#include "sampler/heap.h"

enum {
    PREFETCH_DISTANCE = 8,
    MAX_SECOND_HOLDERS = 1 << 18,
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

static uintptr_t object_at(const tenure_search *search, uintptr_t address) {
    const tenure_tracer *tracer = search->tracer;
    bool is_doubtful = false;
    return tracer->find_object ? (uintptr_t)tracer->find_object(tracer->context,
                                                                (const void *)address, &is_doubtful)
                               : address;
}

static object_kind kind_of(const tenure_search *search, uintptr_t object) {
    const tenure_tracer *tracer = search->tracer;
    object_kind kind = {0};
    if (tracer->measure) {
        kind.size = tracer->measure(tracer->context, (const void *)object, &kind.type);
    }
    return kind;
}

/* The nodes of an intrusive list have their links in one place, whatever their sizes. */
static object_kind kind_for_family(object_kind kind, uintptr_t object, uintptr_t value) {
    return value > object ? (object_kind){object - value, kind.type} : kind;
}

static address_range variable_of_root(tenure_search *search, uintptr_t word) {
    return search->root.kind == ROOT_GLOBAL ? variable_at(search->namer, word) : (address_range){0};
}

/* A global is named by the word, and any other root by its range. */
static uint32_t place_of_root(tenure_search *search, uintptr_t word) {
    size_t count = search->roots.count;
    if (count == 0 || search->root.kind == ROOT_GLOBAL ||
        search->roots.items[count - 1].kind != search->root.kind ||
        search->roots.items[count - 1].name != search->root.name) {
        uint64_t parts[] = {search->root.kind, search->root.name,
                            variable_of_root(search, word).start};
        search->root.address = word;
        search->root.origin = (uint32_t)XXH3_64bits(parts, sizeof parts);
        SCRATCH_APPEND(search->roots) = search->root;
    }
    return (uint32_t)search->roots.count - 1;
}

static bool has_room_for_second_holder(const tenure_search *search, uintptr_t object) {
    return search->second_holders.count < MAX_SECOND_HOLDERS &&
           address_set_has(&search->rooted, object);
}

static void reach_from_root(tenure_search *search, uintptr_t object, uintptr_t word,
                            uintptr_t value) {
    if (address_set_add(&search->reached, object)) {
        reference added = {object, FROM_ROOT, .root = place_of_root(search, word)};
        address_range extent = variable_of_root(search, word);
        if (search->tracer->measure && !search->surely_reached) {
            added.family = family_add_rooted(
                &search->families, search->roots.items[added.root].origin,
                extent.end - extent.start, kind_for_family(kind_of(search, object), object, value),
                search->roots_have_stale_buffers);
        }
        address_set_add(&search->rooted, object);
        reference_append(&search->queue, added);
    } else if (search->root.kind == ROOT_GLOBAL && has_room_for_second_holder(search, object)) {
        reference link = {object, FROM_ROOT, .root = place_of_root(search, word)};
        SCRATCH_APPEND(search->second_holders).link = link;
    }
}

/* The nodes of a list or a tree are of one kind. If their sizes vary, they are known by links that
 * point at links, or by the same field three times in a row. */
static bool is_link(const tenure_search *search, const found_pointer *pointer, size_t offset) {
    const char *own_type = search->scan.kind.type;
    const char *type = pointer->target.type;
    if (pointer->target.size == pointer->holder_size && search->tracer->measure &&
        strcmp(own_type ? own_type : "", type ? type : "") == 0) {
        return true;
    }
    uint32_t above = search->scan.own_holder;
    return !pointer->is_exact &&
           ((offset > 0 && pointer->field - 1 - offset <= 2 * sizeof(uintptr_t)) ||
            (pointer->field == search->source.field && above != FROM_ROOT &&
             pointer->field == packed_at(&search->queue.fields, above)));
}

__attribute__((no_sanitize_address, no_sanitize_thread)) static bool
has_same_link(const tenure_search *search, const found_pointer *pointer, uintptr_t object) {
    size_t offset = pointer->field - 1;
    if (offset + sizeof(uintptr_t) > pointer->target.size || pointer->target.size >= LARGE_OBJECT) {
        return false;
    }
    uintptr_t value = *(const uintptr_t *)(object + offset);
    return value >= ARCH_MIN_PAGE_SIZE && object_at(search, value);
}

/* `value` is the word that a scan found, or 0. */
static void reach_from_object(tenure_search *search, uintptr_t object, uint32_t field,
                              uintptr_t value) {
    struct object_scan *scan = &search->scan;
    found_pointer pointer = {search->source.family, field, scan->kind.size, kind_of(search, object),
                             .is_exact = value == 0};
    pointer.is_link = is_link(search, &pointer, value - object);
    if (scan->purpose == SCAN_FOR_RIVALS) {
        note_rival(search, object, &pointer);
        return;
    }
    if (scan->purpose == SCAN_FIRST) {
        family_count_pointer(&search->families, &pointer);
    }
    reference found = {object, search->source.holder, field, search->source.root, pointer.family};
    if (!address_set_has(&search->reached, object)) {
        pointer.is_unconfirmed = pointer.is_link && value &&
                                 is_new_field(&search->families, &pointer) &&
                                 !has_same_link(search, &pointer, object);
        int doubt = doubt_of(&search->families, &pointer);
        if (doubt > scan->most_doubt) {
            scan->waiting_doubt = doubt < scan->waiting_doubt ? doubt : scan->waiting_doubt;
            return;
        }
        pointer.target = kind_for_family(pointer.target, object, value);
        found.family = family_add_held(&search->families, &pointer);
        address_set_add(&search->reached, object);
        reference_append(&search->queue, found);
    } else if (!pointer.is_link) {
        address_set_add(&search->sharers, place_key(found.holder));
    } else if (scan->purpose == SCAN_FIRST && has_room_for_second_holder(search, object)) {
        __auto_type second = &SCRATCH_APPEND(search->second_holders);
        second->link = found;
        second->pointer = pointer;
    }
}

static void reach(tenure_search *search, uintptr_t object, uintptr_t word, uint32_t field,
                  uintptr_t value) {
    if (search->divert) {
        search->divert(search->divert_context, object);
    } else if (search->queue.count == FROM_ROOT) {
        tenure_search_give_up(search, "it has over four billion objects");
    } else if (!search->problem && search->source_kind == FROM_OBJECT) {
        reach_from_object(search, object, field, value);
    } else if (!search->problem) {
        reach_from_root(search, object, word, value);
    }
}

void tenure_search_reference(tenure_search *search, const char *field, const void *object) {
    if (object) {
        uint32_t name = search_text(search, field);
        reach(search, (uintptr_t)object, 0, name ? NAMED_FIELD | name : 0, 0);
    }
}

/* One heap's other memory includes malloc's, whose free and lost blocks hold nothing. */
static bool is_in_dead_block(const tenure_search *search, uintptr_t word) {
    tenure_search *allocator = search->host->malloc_search;
    return allocator && search->source_kind == FROM_ROOTS && search->root.kind == ROOT_MAPPING &&
           tenure_search_is_excluded(allocator, (const void *)word) &&
           !address_set_has(&allocator->reached, object_at(allocator, word));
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
        if (!object || is_in_dead_block(search, word)) {
            continue;
        }
        if (is_doubtful || search->source_kind == FROM_STALE_MEMORY) {
            if (!search->divert && search->scan.purpose == SCAN_FIRST &&
                !address_set_has(&search->reached, (uintptr_t)object)) {
                SCRATCH_APPEND(search->doubtful_pointers) = value;
            }
            continue;
        }
        if (search->source_kind == FROM_ROOTS && !search->divert && value != (uintptr_t)object) {
            __auto_type inner = &SCRATCH_APPEND(search->inner_roots);
            inner->object = (uintptr_t)object;
            inner->value = value;
            inner->root = search->root;
            inner->root.address = word;
            continue;
        }
        uintptr_t field = word - search->source.object + 1;
        reach(search, (uintptr_t)object, word, field < NAMED_FIELD ? (uint32_t)field : 0, value);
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

void search_scan_object(tenure_search *search, uint32_t place, int purpose, int most_doubt) {
    search->source_kind = FROM_OBJECT;
    search->source = reference_at(&search->queue, place);
    search->scan = (struct object_scan){purpose, most_doubt, DOUBT_LEVELS, search->source.holder,
                                        kind_of(search, search->source.object)};
    search->source.holder = place;
    search->families.items[search->source.family].scanned += purpose == SCAN_FIRST;
    search->tracer->list_references(search->tracer->context, search,
                                    (const void *)search->source.object);
    if (search->scan.waiting_doubt < DOUBT_LEVELS) {
        packed_append(&search->waiting[search->scan.waiting_doubt].holders, place);
    }
    search->scan.purpose = SCAN_FIRST;
    search->source_kind = FROM_ROOTS;
}

static void prefetch_object(const tenure_search *search, size_t place) {
    __builtin_prefetch((const void *)packed_at(&search->queue.objects, place));
}

static void follow_queue(tenure_search *search) {
    while (search->followed < search->queue.count && !search->problem) {
        if (search->followed + PREFETCH_DISTANCE < search->queue.count) {
            prefetch_object(search, search->followed + PREFETCH_DISTANCE);
        }
        search_scan_object(search, (uint32_t)search->followed++, SCAN_FIRST, DOUBT_NONE);
    }
}

/* A holder waits in place of its pointers, since that takes only a few bits. */
static bool follow_waiting(tenure_search *search, int doubt) {
    __auto_type waiting = &search->waiting[doubt];
    bool has_any = waiting->followed < waiting->holders.count;
    while (waiting->followed < waiting->holders.count && !search->problem) {
        if (waiting->followed + PREFETCH_DISTANCE < waiting->holders.count) {
            prefetch_object(search,
                            packed_at(&waiting->holders, waiting->followed + PREFETCH_DISTANCE));
        }
        search_scan_object(search, (uint32_t)packed_at(&waiting->holders, waiting->followed++),
                           SCAN_AGAIN, doubt);
    }
    return has_any;
}

static void follow_below(tenure_search *search, int doubt_limit) {
    for (size_t i = 0; i < search->inner_roots.count; i++) {
        search->root = search->inner_roots.items[i].root;
        if (!address_set_has(&search->reached, search->inner_roots.items[i].object)) {
            reach(search, search->inner_roots.items[i].object, search->root.address, 0,
                  search->inner_roots.items[i].value);
        }
    }
    search->inner_roots.count = 0;
    for (int doubt = DOUBT_NONE; doubt < doubt_limit && !search->problem;) {
        follow_queue(search);
        doubt = follow_waiting(search, doubt) ? DOUBT_NONE : doubt + 1;
    }
}

void tenure_search_follow(tenure_search *search) {
    follow_below(search, DOUBT_LEVELS);
}

void search_follow_credible(tenure_search *search) {
    follow_below(search, DOUBT_SUSPECT);
}

/* Roots */

void tenure_search_root(tenure_search *search, const char *name, const void *object) {
    search->root =
        (found_root){.kind = ROOT_RUNTIME, .name = search_text(search, name), .is_exact = true};
    tenure_search_reference(search, NULL, object);
}

void tenure_search_exclude(tenure_search *search, const void *start, size_t size) {
    SCRATCH_APPEND(search->excluded) = range_at(start, size);
}

static void merge_exclusions(tenure_search *search) {
    if (search->sorted_exclusions == search->excluded.count) {
        return;
    }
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

bool tenure_search_is_excluded(tenure_search *search, const void *address) {
    merge_exclusions(search);
    size_t count = SCRATCH_COUNT_UP_TO(search->excluded, (uintptr_t)address);
    return count > 0 && range_contains(search->excluded.items[count - 1], (uintptr_t)address);
}

static void scan_unless_excluded(tenure_search *search, address_range range) {
    merge_exclusions(search);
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

static search_target *first_target_in(const tenure_search *search, uintptr_t object) {
    uint32_t number = object ? number_map_get(&search->targets_by_object, object) : 0;
    return number ? &search->targets.items[number - 1] : NULL;
}

void tenure_search_block(tenure_search *search, const void *block) {
    bool is_first = search->targets_by_block.count == 0;
    for (uint32_t i = 0; is_first && i < search->targets.count; i++) {
        number_map_set(&search->targets_by_block, search->targets.items[i].address, i + 1);
    }
    uint32_t number = block ? number_map_get(&search->targets_by_block, (uintptr_t)block) : 0;
    search_target *target = number ? &search->targets.items[number - 1] : NULL;
    if (target && !target->object && search->source_kind == FROM_OBJECT && !search->divert) {
        target->object = search->source.object;
    }
}

void tenure_search_is_partial(tenure_search *search) {
    search->is_partial = true;
}

void tenure_search_samples(tenure_search *search,
                           void (*visit)(void *context, const void *block, size_t size),
                           void *context) {
    for (size_t i = 0; i < search->targets.count; i++) {
        visit(context, (const void *)search->targets.items[i].address,
              search->targets.items[i].size);
    }
}

static void index_targets(tenure_search *search) {
    for (uint32_t i = 0; i < search->targets.count; i++) {
        search_target *target = &search->targets.items[i];
        target->object = target->object ? target->object : object_at(search, target->address);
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
        if (object && (!target || pointer <= target->address + target->size)) {
            reach(search, object, 0, 0, 0);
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
        bool is_unreached = target->object && !target->place && !search->is_partial;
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
    search->families = family_table_make();
    search->namer = scratch_map(sizeof *search->namer);
    search->namer->search = search;
    search->source_kind = FROM_ROOTS;
    search->tracer->list_roots(search->tracer->context, search);
    tenure_search_follow(search);
    search->surely_reached = search->queue.count;
    if (!search->problem) {
        index_targets(search);
        follow_doubtful_pointers(search);
        index_targets(search); /* the objects that were just reached may have named blocks */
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
        if (search->tracer->find_object &&
            strcmp(heap_with_id(search->heap_id)->name, MALLOC_HEAP) == 0) {
            search->host->malloc_search = search;
        }
    }
}
