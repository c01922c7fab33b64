/* An open chunk: tenure's events as samples, totals and thinnings. */
#include <math.h>

#include "base/os.h"
#include "decoder/jvm_chunk.h"
#include "decoder/limits.h"
#include "decoder/paths.h"
#include "decoder/reader.h"
#include "decoder/values.h"

struct tenure_chunk {
    mapped_file file;
    raw_chunk raw;
    catalog *names;
    const tenure_module *program;
    chunk_paths paths;
    jvm_chunk jvm;
    LIST(uint64_t) heap_keys;
    chunk_records records;
};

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
    global_record global;
    wait_total_record waited;
    long_wait_record long_wait;
    thread_total_record part;
} any_record;

/* Each returns false for a record that makes no sense. */

static bool take_module(tenure_chunk *chunk, const any_record *record) {
    catalog_note_module(chunk->names, &chunk->raw, &record->module);
    return true;
}

static bool take_process(tenure_chunk *chunk, const any_record *record) {
    chunk->program = catalog_module(chunk->names, record->process.program);
    return true;
}

static bool take_heap(tenure_chunk *chunk, const any_record *record) {
    const heap_total_record *heap = &record->heap;
    APPEND(chunk->heap_keys) = heap->heap;
    APPEND(chunk->records.heaps) = (tenure_heap_total){
        .name = catalog_class_name(chunk->names, &chunk->raw, heap->heap),
        .parent = heap->parent ? catalog_class_name(chunk->names, &chunk->raw, heap->parent) : NULL,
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
    };
    return chunk->heap_keys.count <= MOST_HEAPS;
}

/* Every chunk lists all heaps so far, in one order. */
static size_t heap_index(const tenure_chunk *chunk, uint64_t key) {
    size_t heap = 0;
    while (heap < chunk->heap_keys.count && chunk->heap_keys.items[heap] != key) {
        heap++;
    }
    return heap;
}

static bool take_search(tenure_chunk *chunk, const any_record *record) {
    tenure_heap_total *heap =
        ITEM_OR_NULL(chunk->records.heaps, heap_index(chunk, record->search.heap));
    if (heap) {
        heap->search = catalog_keep_search(chunk->names, &record->search);
    }
    return heap != NULL;
}

static bool take_global(tenure_chunk *chunk, const any_record *record) {
    catalog_note_global(chunk->names, &chunk->raw, &record->global);
    return true;
}

static bool take_holder(tenure_chunk *chunk, const any_record *record) {
    return paths_note_holder(&chunk->paths, chunk->names, &chunk->raw, &record->holder) <=
           MOST_LINKS;
}

static bool take_total(tenure_chunk *chunk, const any_record *record) {
    size_t heap = heap_index(chunk, record->total.heap);
    APPEND(chunk->records.totals) = (tenure_trace_total){
        .trace = catalog_note_trace(chunk->names, &chunk->raw, &record->total, heap),
        .allocated_bytes = record->total.allocated_bytes,
        .allocated_objects = record->total.allocated_objects,
    };
    return heap < chunk->heap_keys.count;
}

static bool take_wait_total(tenure_chunk *chunk, const any_record *record) {
    const wait_total_record *waited = &record->waited;
    stack_total_record names = {.stack = waited->stack, .type = waited->kind};
    APPEND(chunk->records.wait_totals) = (tenure_wait_total){
        catalog_note_trace(chunk->names, &chunk->raw, &names, TENURE_NO_HEAP), waited->waits,
        (double)waited->wait / 1e9, (double)waited->longest / 1e9};
    return true;
}

static bool take_long_wait(tenure_chunk *chunk, const any_record *record) {
    const long_wait_record *source = &record->long_wait;
    tenure_long_wait wait = {catalog_trace(chunk->names, source->stack),
                             catalog_thread(chunk->names, &chunk->raw, source->thread),
                             (double)source->time / 1e9, (double)source->wait / 1e9,
                             source->address};
    APPEND(chunk->records.long_waits) = wait;
    return wait.trace && wait.thread;
}

static bool take_thread_total(tenure_chunk *chunk, const any_record *record) {
    const thread_total_record *part = &record->part;
    tenure_thread_total total = {catalog_trace(chunk->names, part->stack), part->name,
                                 (int)part->os_id, (double)part->amount, (double)part->count};
    if (total.trace && total.trace->heap_index == TENURE_NO_HEAP) {
        total.amount /= 1e9;
    }
    APPEND(chunk->records.thread_totals) = total;
    return total.trace && total.name;
}

static bool take_exited_thread(tenure_chunk *chunk, const any_record *record) {
    tenure_thread *thread = catalog_thread(chunk->names, &chunk->raw, record->exited.thread);
    if (thread) {
        thread->has_exited = true;
    }
    return thread != NULL;
}

static bool take_thinning(tenure_chunk *chunk, const any_record *record) {
    double interval = record->thinning.interval;
    APPEND(chunk->records.thinnings) =
        (tenure_thinning){(double)record->thinning.time / 1e9, interval};
    return isfinite(interval) && interval > 0 && chunk->records.thinnings.count <= MOST_THINNINGS;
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

static bool take_sample(tenure_chunk *chunk, const any_record *record) {
    const sample_record *source = &record->sample;
    tenure_sample sample = {
        .trace = catalog_trace(chunk->names, source->stack),
        .thread = catalog_thread(chunk->names, &chunk->raw, source->thread),
        .size = source->size,
        .born_s = (double)source->born / 1e9,
        .probability = source->probability,
        .ticket = source->ticket,
        .collections = (uint32_t)source->collections,
        .reach = reach_named(source->reach),
        .object_size = source->size,
    };
    if ((int64_t)source->array_elements > 0) {
        sample.mapped_size = source->array_elements * OS_PAGE;
    }
    if (sample.reach == TENURE_REACH_HELD) {
        sample.root = catalog_root(chunk->names, &chunk->raw, source->root);
        sample.link = paths_link_to(&chunk->paths, &chunk->raw, source->object);
    }
    APPEND(chunk->records.samples) = sample;
    return sample.trace && sample.probability > 0 && sample.probability <= 1 && sample.ticket >= 0;
}

/* Later passes refer to what the earlier ones found. */
enum { PASSES = 3 };

static const struct {
    int pass;
    bool (*take)(tenure_chunk *chunk, const any_record *record);
} takers[TYPE_ID_LIMIT] = {
    [EVENT_MODULE] = {0, take_module},
    [EVENT_EXITED_THREAD] = {0, take_exited_thread},
    [EVENT_HEAP_TOTAL] = {0, take_heap},
    [EVENT_THINNING] = {0, take_thinning},
    [EVENT_PROCESS] = {1, take_process},
    [EVENT_STACK_TOTAL] = {1, take_total},
    [EVENT_SEARCH] = {1, take_search},
    [EVENT_GLOBAL] = {1, take_global},
    [EVENT_HOLDER] = {2, take_holder},
    [EVENT_SAMPLE] = {2, take_sample},
    [EVENT_WAIT_TOTAL] = {1, take_wait_total},
    [EVENT_LONG_WAIT] = {2, take_long_wait},
    [EVENT_THREAD_TOTAL] = {2, take_thread_total},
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

static const char *take_events(tenure_chunk *chunk) {
    for (int pass = 0; pass < PASSES; pass++) {
        cursor events = raw_chunk_events(&chunk->raw);
        for (raw_event event; raw_chunk_next_event(&chunk->raw, &events, &event);) {
            type_id type = event.type ? event.type->known_as : 0;
            if (takers[type].take && takers[type].pass == pass) {
                any_record record;
                memset(&record, 0, sizeof record);
                raw_chunk_read_record(&chunk->raw, &event.fields, event.type, &record);
                if (event.fields.failed || !takers[type].take(chunk, &record)) {
                    return "is damaged: its events make no sense";
                }
            }
        }
    }
    find_recorded_parents(&chunk->records);
    return NULL;
}

static const char *read_chunk(tenure_reader *reader, tenure_chunk *chunk,
                              const tenure_chunk_info *info) {
    if (info->offset >= chunk->file.size) {
        return "has shrunk since it was listed";
    }
    const char *fault = raw_chunk_read(&chunk->raw, chunk->file.bytes + info->offset,
                                       chunk->file.size - info->offset, &reader->known_types);
    fault = fault ? fault : raw_chunk_index_constants(&chunk->raw);
    if (fault || info->process->is_tenure) {
        return fault ? fault : take_events(chunk);
    }
    jvm_chunk_read(&chunk->jvm, &chunk->raw, (const found_chunk *)info, chunk->names,
                   &chunk->records);
    return NULL;
}

tenure_chunk *tenure_chunk_open(tenure_reader *reader, const tenure_chunk_info *info) {
    mapped_file file;
    if (!map_file(reader, info->system_path, &file)) {
        return NULL;
    }
    tenure_chunk *chunk = NEW(tenure_chunk);
    chunk->file = file;
    chunk->names = &((stored_process *)info->process)->names;
    const char *fault = read_chunk(reader, chunk, info);
    if (fault) {
        note_problem(reader, info->path, info->offset, fault);
        tenure_chunk_close(chunk);
        return NULL;
    }
    return chunk;
}

void tenure_chunk_close(tenure_chunk *chunk) {
    if (chunk) {
        paths_free(&chunk->paths);
        jvm_chunk_free(&chunk->jvm);
        raw_chunk_free(&chunk->raw);
        unmap_file(&chunk->file);
        free(chunk->records.samples.items);
        free(chunk->records.totals.items);
        free(chunk->records.heaps.items);
        free(chunk->heap_keys.items);
        free(chunk->records.thinnings.items);
        free(chunk->records.wait_totals.items);
        free(chunk->records.long_waits.items);
        free(chunk->records.thread_totals.items);
        free(chunk);
    }
}

const tenure_sample *tenure_chunk_sample(const tenure_chunk *chunk, size_t index) {
    return ITEM_OR_NULL(chunk->records.samples, index);
}

const tenure_trace_total *tenure_chunk_trace_total(const tenure_chunk *chunk, size_t index) {
    return ITEM_OR_NULL(chunk->records.totals, index);
}

const tenure_heap_total *tenure_chunk_heap_total(const tenure_chunk *chunk, size_t index) {
    return ITEM_OR_NULL(chunk->records.heaps, index);
}

const tenure_thinning *tenure_chunk_thinning(const tenure_chunk *chunk, size_t index) {
    return ITEM_OR_NULL(chunk->records.thinnings, index);
}

const tenure_wait_total *tenure_chunk_wait_total(const tenure_chunk *chunk, size_t index) {
    return ITEM_OR_NULL(chunk->records.wait_totals, index);
}

const tenure_long_wait *tenure_chunk_long_wait(const tenure_chunk *chunk, size_t index) {
    return ITEM_OR_NULL(chunk->records.long_waits, index);
}

const tenure_thread_total *tenure_chunk_thread_total(const tenure_chunk *chunk, size_t index) {
    return ITEM_OR_NULL(chunk->records.thread_totals, index);
}

const tenure_module *tenure_chunk_program(const tenure_chunk *chunk) {
    return chunk->program;
}

tenure_value tenure_chunk_events(tenure_chunk *chunk) {
    return events_as_value(&chunk->raw);
}
