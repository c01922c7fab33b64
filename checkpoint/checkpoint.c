#include "checkpoint/checkpoint.h"

#include "base/chance.h"
#include "base/rounding.h"
#include "checkpoint/keys.h"
#include "platform/process.h"

#define NOT_AN_ARRAY UINT64_C(0x80000000)

void checkpointer_reset(checkpointer *self, size_t memory_limit) {
    arena_clear(&self->memory);
    self->memory.limit = memory_limit;
    thread_roster_init(&self->threads, &self->memory);
    self->heaps = ARENA_ARRAY(&self->memory, heap_view);
    residence_init(&self->residence, &self->memory);
    self->waits = (wait_ledger){0};
    usage_meter_start(&self->meter, ALL_METRICS, false);
    module_roster_init(&self->modules, &self->memory);
    self->blobs = (stack_blobs){.memory = &self->memory, .functions = {.memory = &self->memory}};
}

/* Call with the sampler locked, since a heap can be opened again with other options. */
static bool view_heaps(checkpointer *self, const checkpoint_facts *facts, int64_t time_ns) {
    self->heaps.count = 0;
    for (const tenure_heap *heap; (heap = facts->heap_with_id((int)self->heaps.count));) {
        const tenure_heap_options *options = &heap->options;
        heap_view view = {
            .total = {.time = (uint64_t)time_ns,
                      .tested_until = (uint64_t)time_ns,
                      .heap = heap_key(heap->id),
                      .parent = options->parent ? heap_key(options->parent->id) : 0,
                      .allocated_bytes = rounded(heap->allocated_bytes),
                      .used_bytes = heap->used_bytes,
                      .committed_bytes = heap->committed_bytes,
                      .is_collected = options->collected,
                      .collections = heap->collections_finished,
                      .has_own_policy = heap->has_own_policy,
                      .is_mapped = heap->is_mapped},
            .lies_in_mappings = heap->lies_in_mappings,
            .reports_all = !reports_only_survivors(heap),
        };
        if (!arena_array_append(&self->heaps, &view)) {
            return false;
        }
    }
    return true;
}

static heap_view *heap_of(checkpointer *self, const sample *live) {
    return arena_array_at(&self->heaps, live->details.stack->heap_id);
}

static uint64_t collections_survived(const heap_view *heap, const sample *live) {
    uint32_t born_in = live->details.born_in_collection;
    return heap->total.collections > born_in ? heap->total.collections - born_in : 0;
}

/* The sample's size becomes its resident bytes. */
static bool count_mapping(checkpointer *self, sampler *source, sample_copy *copy) {
    sample *live = &copy->copy;
    sample_details *details = &live->details;
    heap_view *heap = heap_of(self, live);
    details->stack->live_samples++;
    bool backs_heap = backs_a_heap(source, live);
    heap->reserved_bytes += backs_heap ? 0 : sample_weight(details);
    details->size = backs_heap ? 0 : resident_bytes_of(&self->residence, copy);
    heap->live_bytes += sample_weight(details);
    if (details->size == 0) {
        thread_roster_use(&self->threads, details->thread_id);
    }
    return details->size > 0;
}

/* Keeps what the sample needs, and returns whether this chunk reports it. */
static bool count_sample(checkpointer *self, sampler *source, sample_copy *copy, uint64_t time) {
    const sample *live = &copy->copy;
    if (live->details.born_ns > (int64_t)time) {
        return false;
    }
    if (live->details.kind != SAMPLE_OBJECT) {
        return count_mapping(self, source, copy);
    }
    heap_view *heap = heap_of(self, live);
    bool is_reported = heap->reports_all || collections_survived(heap, live) > 0;
    live->details.stack->live_samples++;
    *(is_reported ? &heap->live_bytes : &heap->untested_bytes) += sample_weight(&live->details);
    if (!is_reported) {
        uint64_t born = (uint64_t)live->details.born_ns;
        heap->total.tested_until =
            born < heap->total.tested_until ? born : heap->total.tested_until;
        thread_roster_use(&self->threads, live->details.thread_id);
    } else if (!heap->total.parent) {
        residence_add_object(&self->residence, copy, heap->lies_in_mappings);
    }
    return is_reported;
}

static void write_object(chunk_writer *writer, const sample *live, const written_path *path) {
    const stack *owner = live->details.stack;
    uint64_t type = owner->type_id ? type_key(owner->type_id) : heap_key(owner->heap_id);
    chunk_write_constant(writer, TYPE_OLD_OBJECT, path->object,
                         &(object_record){live->address, type, path->referrer});
}

static void write_sample(checkpointer *self, chunk_writer *writer, const sample *live,
                         const written_path *path, uint64_t elements, uint64_t time) {
    const sample_details *details = &live->details;
    chunk_write_event(writer, EVENT_SAMPLE,
                      &(sample_record){
                          .time = time,
                          .thread = thread_roster_use(&self->threads, details->thread_id),
                          .stack = details->stack->id,
                          .born = (uint64_t)details->born_ns,
                          .size = details->size,
                          .age = time - (uint64_t)details->born_ns,
                          .heap_bytes_at_birth = (uint64_t)details->heap_bytes_at_birth,
                          .object = path->object,
                          .root = path->root,
                          .reach = path->reach,
                          .array_elements = elements,
                          .weight = rounded(sample_weight(details)),
                          .collections = collections_survived(heap_of(self, live), live),
                          .probability = details->odds.probability,
                          .ticket = details->odds.ticket,
                      });
}

/* A mapping is an array of pages. */
static uint64_t elements_of(const sample_details *details) {
    size_t pages = units_for(details->size, FORMAT_PAGE_SIZE);
    return details->kind == SAMPLE_OBJECT ? NOT_AN_ARRAY : pages < INT32_MAX ? pages : INT32_MAX;
}

static bool write_samples(checkpointer *self, sampler *source, chunk_writer *writer,
                          snapshot_record *summary) {
    for (size_t block = 0; block < source->table.used_blocks; block++) {
        sample_copy copies[SAMPLES_PER_BLOCK];
        written_path paths[SAMPLES_PER_BLOCK];
        uint64_t elements[SAMPLES_PER_BLOCK];
        if (!sampler_lock(source)) {
            return false;
        }
        size_t copied = sample_table_copy_block(&source->table, block, copies);
        sampler_unlock(source);

        size_t count = 0;
        for (size_t i = 0; i < copied; i++) {
            elements[count] = elements_of(&copies[i].copy.details);
            if (count_sample(self, source, &copies[i], summary->time)) {
                paths[count] =
                    path_writer_add_sample(&self->paths, &copies[i].copy, copies[i].slot);
                copies[count++] = copies[i];
            }
        }
        for (size_t i = 0; i < count; i++) {
            write_object(writer, &copies[i].copy, &paths[i]);
        }
        for (size_t i = 0; i < count; i++) {
            write_sample(self, writer, &copies[i].copy, &paths[i], elements[i], summary->time);
        }
        summary->live_samples += count;
    }
    return true;
}

static void write_heaps(checkpointer *self, const checkpoint_facts *facts, chunk_writer *writer,
                        snapshot_record *summary) {
    for (size_t id = 0; id < self->heaps.count; id++) {
        heap_view *heap = arena_array_at(&self->heaps, id);
        heap->total.live_bytes = rounded(heap->live_bytes);
        heap->total.untested_bytes = rounded(heap->untested_bytes);
        heap->total.reserved_bytes = rounded(heap->reserved_bytes);
        *(heap->total.is_mapped ? &summary->mapped_bytes : &summary->live_bytes) +=
            heap->total.parent ? 0 : heap->total.live_bytes;
        if (heap->total.untested_bytes > summary->untested_bytes) {
            summary->untested_bytes = heap->total.untested_bytes;
            summary->tested_until = heap->total.tested_until;
        }
        write_class(writer, heap->total.heap, facts->heap_with_id((int)id)->name);
        chunk_write_event(writer, EVENT_HEAP_TOTAL, &heap->total);
        if (!heap->total.is_mapped) {
            path_writer_add_heap(&self->paths, (uint16_t)id);
        }
    }
}

/* Also sheds the names that no stack uses any more. */
static bool write_types(sampler *source, chunk_writer *writer) {
    if (!sampler_lock(source)) {
        return false;
    }
    /* Others only append, so the place in the list holds while the lock is let go. */
    for (interned_name *name = source->names.names, *next = NULL; name; name = next) {
        next = name->hh.next;
        if (name->uses == 0) {
            name_table_remove(&source->names, name);
        } else if (name->is_type) {
            sampler_unlock(source);
            write_class(writer, type_key(name->id), name->text);
            if (!sampler_lock(source)) {
                return false;
            }
        }
    }
    sampler_unlock(source);
    return true;
}

/* Also lets the interval fall, which happens once a rotation. */
static bool write_counters(sampler *source, chunk_writer *writer, snapshot_record *summary) {
    int64_t run_delay_ns = process_own_run_delay_ns();
    if (!sampler_lock(source)) {
        return false;
    }
    sample_table_bury_dead(&source->table);
    interval_note_run_delay(&source->control, run_delay_ns, (int64_t)summary->time);
    bool table_has_room = source->table.count < source->table.capacity / 2;
    interval_relax(&source->control, table_has_room, (int64_t)summary->time);
    interval_relax(&source->mapping_control, table_has_room, (int64_t)summary->time);
    interval_history history = source->control.history;
    sampler_totals totals = source->totals;
    sampler_unlock(source);

    for (int i = 0; i < history.thinning_count; i++) {
        chunk_write_event(writer, EVENT_THINNING,
                          &(thinning_record){.time = (uint64_t)history.thinnings[i].time_ns,
                                             .interval = history.thinnings[i].interval});
    }
    summary->interval = source->control.interval;
    summary->interval_integral = history.integral;
    summary->dropped_samples = source->dropped_samples;
    summary->cut_stacks = totals.cut_stacks;
    summary->lost_stacks += totals.lost_stacks;
    chunk_write_event(writer, EVENT_SNAPSHOT, summary);
    return true;
}

static void write_memory(checkpointer *self, const checkpoint_facts *facts, chunk_writer *writer,
                         snapshot_record *summary) {
    process_memory memory = self->residence.memory;
    summary->resident_bytes = memory.resident_bytes;
    residence_record split = residence_end(&self->residence, facts->sees_whole_process);
    split.time = summary->time;
    split.threads -= split.threads < UNKNOWN_NUMBER ? facts->own_threads : 0;
    split.inherited_bytes = facts->inherited_bytes;
    chunk_write_event(writer, EVENT_RESIDENCE, &split);
    write_own_usage(&self->meter, &memory, writer, summary->time);
}

static void write_process(checkpointer *self, const sampler *source, const checkpoint_facts *facts,
                          chunk_writer *writer, uint64_t time) {
    process_record process = facts->process;
    process.time = time;
    process.format_version = FORMAT_VERSION;
    process.can_unwind = source->rules.learner != NULL;
    uint32_t program_id = source->modules.pinned[PINNED_PROGRAM].module_id;
    if (module_roster_use(&self->modules, program_id)) {
        process.program = module_key(program_id);
    }
    chunk_write_event(writer, EVENT_PROCESS, &process);

    /* JFR's tools want every class to have a loader, and every frame a type. */
    chunk_write_constant(writer, TYPE_SYMBOL, LOADER_NAME_KEY, &(text_record){"native"});
    chunk_write_constant(writer, TYPE_CLASS_LOADER, LOADER_KEY, &(loader_record){LOADER_NAME_KEY});
    chunk_write_constant(writer, TYPE_FRAME_TYPE, NATIVE_FRAME_KEY, &(text_record){"Native"});
    chunk_write_constant(writer, TYPE_FRAME_TYPE, LANGUAGE_FRAME_KEY,
                         &(text_record){"Interpreted"});
}

bool checkpoint_write(checkpointer *self, sampler *source, const checkpoint_facts *facts,
                      chunk_writer *writer, snapshot_record *summary) {
    if (facts->waits.table) {
        wait_ledger_update(&self->waits, &facts->waits, source, writer);
    }
    if (!sampler_lock(source) || !module_roster_update(&self->modules, source)) {
        return false;
    }
    int64_t time_ns = sampler_draw_line(source, facts->now_ns);
    bool has_heaps = view_heaps(self, facts, time_ns);
    sampler_unlock(source);
    *summary = (snapshot_record){.time = (uint64_t)time_ns,
                                 .tested_until = (uint64_t)time_ns,
                                 .end = process_end_names[facts->end],
                                 .failed_chunks = facts->failed_chunks,
                                 .dropped_snapshots = facts->dropped_snapshots,
                                 .has_search = facts->search != NULL};
    self->paths = path_writer_begin(facts->search, writer, &source->table.last_key);
    /* Samples need threads and stacks, stacks need functions, and functions need modules. Each
     * step finds out what the next one must write, and what it can shed. */
    if (!has_heaps || !thread_roster_update(&self->threads, source, time_ns) ||
        !residence_begin(&self->residence, source, facts->sees_whole_process) ||
        !write_samples(self, source, writer, summary)) {
        return false;
    }
    write_memory(self, facts, writer, summary);
    if (!stack_blobs_write(&self->blobs, source, &self->modules, writer, time_ns)) {
        return false;
    }
    if (facts->waits.table) {
        wait_ledger_write(&self->waits, &self->blobs, writer, summary->time);
    }
    write_process(self, source, facts, writer, summary->time);
    thread_roster_write(&self->threads, writer, summary->time);
    function_table_write(&self->blobs.functions, source, &self->modules, writer);
    module_roster_write(&self->modules, source, writer, summary->time);
    summary->lost_stacks = self->blobs.lost;
    write_heaps(self, facts, writer, summary);
    return write_types(source, writer) && write_counters(source, writer, summary);
}
