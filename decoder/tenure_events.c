#include "decoder/tenure_events.h"

#include <math.h>

#include "decoder/limits.h"

typedef struct event_reader {
    raw_chunk *raw;
    catalog *names;
    chunk_chains *chains;
    chunk_records *records;
    LIST(uint64_t) heap_keys;
} event_reader;

typedef union any_record {
    module_record module;
    process_record process;
    stack_total_record total;
    heap_total_record heap;
    sample_record sample;
    exited_thread_record exited;
    thinning_record thinning;
    search_record search;
    holder_record holder;
    holding_record holding;
    global_record global;
    wait_total_record waited;
    long_wait_record long_wait;
    thread_total_record part;
} any_record;

/* Each returns false for a record that makes no sense. */

static bool take_module(event_reader *in, const any_record *record) {
    catalog_note_module(in->names, in->raw, &record->module);
    return true;
}

static bool take_process(event_reader *in, const any_record *record) {
    in->records->program = catalog_module(in->names, record->process.program);
    return true;
}

static bool take_heap(event_reader *in, const any_record *record) {
    const heap_total_record *heap = &record->heap;
    APPEND(in->heap_keys) = heap->heap;
    APPEND(in->records->heaps) = (tenure_heap_total){
        .name = catalog_class_name(in->names, in->raw, heap->heap),
        .parent = heap->parent ? catalog_class_name(in->names, in->raw, heap->parent) : NULL,
        .allocated_bytes = heap->allocated_bytes,
        .live_bytes = heap->live_bytes,
        .untested_bytes = heap->untested_bytes,
        .tested_until_s = (double)heap->tested_until / 1e9,
        .used_bytes = heap->used_bytes,
        .committed_bytes = heap->committed_bytes,
        .collections = heap->collections,
        .is_collected = heap->is_collected != 0,
        .has_own_policy = heap->has_own_policy != 0,
        .is_mapped = heap->is_mapped != 0,
        .reserved_bytes = heap->reserved_bytes,
        .search_obstacle = catalog_keep_text(in->names, heap->search_obstacle),
    };
    return in->heap_keys.count <= MAX_DECODED_HEAPS;
}

/* Every chunk lists all heaps so far, in one order. */
static size_t heap_index(const event_reader *in, uint64_t key) {
    size_t heap = 0;
    while (heap < in->heap_keys.count && in->heap_keys.items[heap] != key) {
        heap++;
    }
    return heap;
}

static bool take_search(event_reader *in, const any_record *record) {
    tenure_heap_total *heap = ITEM_OR_NULL(in->records->heaps, heap_index(in, record->search.heap));
    if (heap) {
        heap->search = catalog_keep_search(in->names, &record->search);
    }
    return heap != NULL;
}

static bool take_global(event_reader *in, const any_record *record) {
    catalog_note_global(in->names, in->raw, &record->global);
    return true;
}

static bool take_holding(event_reader *in, const any_record *record) {
    holding_record holding = record->holding;
    holding.type = catalog_keep_text(in->names, holding.type);
    chains_note_holding(in->chains, &holding);
    return true;
}

static bool take_holder(event_reader *in, const any_record *record) {
    return chains_note_holder(in->chains, in->names, in->raw, &record->holder) <= MAX_LINKS;
}

static bool take_total(event_reader *in, const any_record *record) {
    size_t heap = heap_index(in, record->total.heap);
    APPEND(in->records->trace_totals) = (tenure_trace_total){
        .trace = catalog_note_trace(in->names, in->raw, &record->total, heap),
        .allocated_bytes = record->total.allocated_bytes,
        .allocated_objects = record->total.allocated_objects,
        .focus_share = record->total.focus_share,
    };
    return heap < in->heap_keys.count && record->total.focus_share >= 0 &&
           record->total.focus_share <= 1;
}

static bool take_wait_total(event_reader *in, const any_record *record) {
    const wait_total_record *waited = &record->waited;
    APPEND(in->records->wait_totals) =
        (tenure_wait_total){catalog_note_waiting_trace(in->names, in->raw, waited), waited->waits,
                            (double)waited->wait / 1e9, (double)waited->longest / 1e9};
    return true;
}

static bool take_long_wait(event_reader *in, const any_record *record) {
    const long_wait_record *source = &record->long_wait;
    tenure_long_wait wait = {
        catalog_trace(in->names, source->stack), catalog_thread(in->names, in->raw, source->thread),
        (double)source->time / 1e9, (double)source->wait / 1e9, source->address};
    APPEND(in->records->long_waits) = wait;
    return wait.trace && wait.thread;
}

static bool take_thread_total(event_reader *in, const any_record *record) {
    const thread_total_record *part = &record->part;
    tenure_thread_total total = {catalog_trace(in->names, part->stack), part->name,
                                 (int)part->os_id, (double)part->amount, (double)part->count};
    if (total.trace && total.trace->heap_index == TENURE_NO_HEAP) {
        total.amount /= 1e9;
    }
    APPEND(in->records->thread_totals) = total;
    return total.trace && total.name;
}

static bool take_exited_thread(event_reader *in, const any_record *record) {
    tenure_thread *thread = catalog_thread(in->names, in->raw, record->exited.thread);
    if (thread) {
        thread->has_exited = true;
    }
    return thread != NULL;
}

static bool take_thinning(event_reader *in, const any_record *record) {
    double interval = record->thinning.interval;
    APPEND(in->records->thinnings) =
        (tenure_thinning){(double)record->thinning.time / 1e9, interval};
    return isfinite(interval) && interval > 0 &&
           in->records->thinnings.count <= MAX_DECODED_THINNINGS;
}

_Static_assert((int)TENURE_REACH_GARBAGE == (int)REACH_GARBAGE,
               "the two list the same, in one order");

static tenure_reach reach_named(const char *name) {
    for (int reach = REACH_HELD; name && reach < SAMPLE_REACHES; reach++) {
        if (strcmp(name, sample_reach_names[reach]) == 0) {
            return (tenure_reach)reach;
        }
    }
    return TENURE_REACH_NOT_SEARCHED;
}

static bool take_sample(event_reader *in, const any_record *record) {
    const sample_record *source = &record->sample;
    object_record object = {0};
    raw_chunk_read_constant(in->raw, TYPE_OLD_OBJECT, source->object, &object);
    tenure_sample sample = {
        .trace = catalog_trace(in->names, source->stack),
        .thread = catalog_thread(in->names, in->raw, source->thread),
        .size = source->size,
        .born_s = (double)source->born / 1e9,
        .probability = source->probability,
        .ticket = source->ticket,
        .collections = (uint32_t)source->collections,
        .reach = reach_named(source->reach),
        .object_size = source->size,
        .address = object.address,
    };
    if ((int64_t)source->array_elements > 0) {
        sample.mapped_size = source->array_elements * FORMAT_PAGE_SIZE;
    }
    if (sample.reach == TENURE_REACH_HELD) {
        sample.root = catalog_root(in->names, in->raw, source->root);
        sample.link = chains_link_to(in->chains, in->raw, source->object);
        holding_record holding = chains_holding_of(in->chains, source->object);
        sample.measured_type = holding.type;
        sample.family = family_in(holding);
        sample.other_root = catalog_root(in->names, in->raw, holding.other_root);
    }
    APPEND(in->records->samples) = sample;
    return sample.trace && sample.probability > 0 && sample.probability <= 1 && sample.ticket >= 0;
}

/* Later passes refer to what the earlier ones found. */
enum { PASSES = 3 };

static const struct {
    int pass;
    bool (*take)(event_reader *in, const any_record *record);
} takers[TYPE_ID_LIMIT] = {
    [EVENT_MODULE] = {0, take_module},       [EVENT_EXITED_THREAD] = {0, take_exited_thread},
    [EVENT_HEAP_TOTAL] = {0, take_heap},     [EVENT_THINNING] = {0, take_thinning},
    [EVENT_PROCESS] = {1, take_process},     [EVENT_STACK_TOTAL] = {1, take_total},
    [EVENT_SEARCH] = {1, take_search},       [EVENT_GLOBAL] = {1, take_global},
    [EVENT_HOLDING] = {1, take_holding},     [EVENT_HOLDER] = {2, take_holder},
    [EVENT_SAMPLE] = {2, take_sample},       [EVENT_WAIT_TOTAL] = {1, take_wait_total},
    [EVENT_LONG_WAIT] = {2, take_long_wait}, [EVENT_THREAD_TOTAL] = {2, take_thread_total},
};

static void find_recorded_parents(chunk_records *records) {
    for (size_t i = 0; i < records->heaps.count; i++) {
        tenure_heap_total *heap = &records->heaps.items[i];
        for (size_t j = 0; heap->parent && j < records->heaps.count; j++) {
            const tenure_heap_total *other = &records->heaps.items[j];
            heap->counts_in_parent |=
                other->allocated_bytes > 0 && strcmp(other->name, heap->parent) == 0;
        }
    }
}

static bool take_events(event_reader *in, int pass) {
    cursor events = raw_chunk_events(in->raw);
    for (raw_event event; raw_chunk_next_event(in->raw, &events, &event);) {
        type_id type = event.type ? event.type->known_as : 0;
        if (takers[type].take && takers[type].pass == pass) {
            any_record record;
            memset(&record, 0, sizeof record);
            raw_chunk_read_record(in->raw, &event.fields, event.type, &record);
            if (event.fields.failed || !takers[type].take(in, &record)) {
                return false;
            }
        }
    }
    return true;
}

const char *read_tenure_events(raw_chunk *raw, catalog *names, chunk_chains *chains,
                               chunk_records *records) {
    event_reader in = {.raw = raw, .names = names, .chains = chains, .records = records};
    generated_frames_rename(&names->generated, names->shared, raw);
    bool is_sound = true;
    for (int pass = 0; is_sound && pass < PASSES; pass++) {
        is_sound = take_events(&in, pass);
    }
    free(in.heap_keys.items);
    find_recorded_parents(records);
    return is_sound ? NULL : "is damaged: its events make no sense";
}
