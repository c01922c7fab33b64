#include "checkpoint/checkpoint.h"

#include <string.h>

#include "base/chance.h"
#include "base/rounding.h"
#include "core/recorder.h"
#include "holders/driver.h"
#include "writer/keys.h"

#define NOT_AN_ARRAY UINT64_C(0x80000000)

void checkpointer_reset(checkpointer *self, size_t memory_limit) {
    arena_clear(&self->memory);
    self->memory.limit = memory_limit;
    view_init(&self->view, &self->memory);
    self->heaps = ARENA_ARRAY(&self->memory, heap_view);
    residence_init(&self->residence, &self->memory);
    self->waits = (wait_counts){0};
    self->abridged = (abridgement){0};
    usage_meter_start(&self->meter, ALL_METRICS, false);
    self->blobs = (stack_blobs){.memory = &self->memory, .functions = {.memory = &self->memory}};
}

static bool add_heap(void *context, const tenure_heap *heap) {
    checkpointer *self = context;
    const tenure_heap_options *options = &heap->options;
    heap_view view = {
        .total = {.time = (uint64_t)self->view.time_ns,
                  .tested_until = (uint64_t)self->view.time_ns,
                  .heap = heap_key(heap->id),
                  .parent = options->parent ? heap_key(options->parent->id) : 0,
                  .allocated_bytes = rounded(heap->allocated_bytes),
                  .used_bytes = heap->used_bytes,
                  .committed_bytes = heap->committed_bytes,
                  .is_collected = options->collected,
                  .collections = heap->collections_finished,
                  .has_own_policy = heap->has_own_policy,
                  .is_mapped = heap->is_mapped,
                  .search_obstacle = search_obstacle(heap)},
        .lies_in_mappings = heap->lies_in_mappings,
        .reports_all = !reports_only_survivors(heap),
    };
    return arena_array_append(&self->heaps, &view);
}

static heap_view *heap_of(checkpointer *self, const sample *live) {
    return arena_array_at(&self->heaps, live->details.stack->heap_id);
}

static uint64_t collections_survived(const heap_view *heap, const sample *live) {
    uint32_t born_in = live->details.born_in_collection;
    return heap->total.collections > born_in ? heap->total.collections - born_in : 0;
}

/* An object of a collected heap may have to survive a collection first. */
static bool is_reportable(void *self, const sample *live) {
    const heap_view *heap = heap_of(self, live);
    return live->details.kind != SAMPLE_OBJECT || heap->reports_all ||
           collections_survived(heap, live) > 0;
}

/* The sample's size becomes its resident bytes. */
static bool count_mapping(checkpointer *self, sample_copy *copy) {
    sample *live = &copy->copy;
    sample_details *details = &live->details;
    heap_view *heap = heap_of(self, live);
    details->stack->live_samples++;
    bool backs_heap = view_backs_heap(live);
    heap->reserved_bytes += backs_heap ? 0 : sample_weight(details);
    details->size = backs_heap ? 0 : resident_bytes_of(&self->residence, copy);
    heap->live_bytes += sample_weight(details);
    if (details->size == 0) {
        roster_use(&self->view.threads, details->thread_id);
    }
    return details->size > 0;
}

/* Marks the sample's stack and thread as in use, and returns whether this chunk reports it. */
static bool count_sample(checkpointer *self, sample_copy *copy, uint64_t time) {
    const sample *live = &copy->copy;
    if (live->details.born_ns > (int64_t)time) {
        return false;
    }
    if (live->details.kind != SAMPLE_OBJECT) {
        return count_mapping(self, copy);
    }
    heap_view *heap = heap_of(self, live);
    bool is_reported = is_reportable(self, live);
    live->details.stack->live_samples++;
    *(is_reported ? &heap->live_bytes : &heap->untested_bytes) += sample_weight(&live->details);
    if (!is_reported) {
        uint64_t born = (uint64_t)live->details.born_ns;
        heap->total.tested_until =
            born < heap->total.tested_until ? born : heap->total.tested_until;
        roster_use(&self->view.threads, live->details.thread_id);
    } else if (!heap->total.parent) {
        residence_add_object(&self->residence, copy, heap->lies_in_mappings);
    }
    return is_reported;
}

static void write_object(chunk_writer *writer, const sample *live, const written_chain *chain) {
    const stack *owner = live->details.stack;
    uint64_t type = owner->type_id ? type_key(owner->type_id) : heap_key(owner->heap_id);
    chunk_write_constant(writer, TYPE_OLD_OBJECT, chain->object,
                         &(object_record){live->address, type, chain->referrer});
}

static void write_sample(checkpointer *self, chunk_writer *writer, const sample *live,
                         const written_chain *chain, uint64_t elements, uint64_t time) {
    const sample_details *details = &live->details;
    const listed_thread *thread = roster_use(&self->view.threads, details->thread_id);
    chunk_write_event(writer, EVENT_SAMPLE,
                      &(sample_record){
                          .time = time,
                          .thread = thread ? thread->facts.name_id : 0,
                          .stack = details->stack->id,
                          .born = (uint64_t)details->born_ns,
                          .size = details->size,
                          .age = time - (uint64_t)details->born_ns,
                          .heap_bytes_at_birth = (uint64_t)details->heap_bytes_at_birth,
                          .object = chain->object,
                          .root = chain->root,
                          .reach = chain->reach,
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

/* Counts the sample, and returns whether the chunk has room for it. */
static bool takes_sample(checkpointer *self, sample_copy *copy, uint64_t time) {
    sample_details *details = &copy->copy.details;
    uint64_t sampled_size = details->size; /* which for a mapping is not what it is reported with */
    if (!count_sample(self, copy, time)) {
        return false;
    }
    bool is_lost = chain_writer_reach(&self->chains, &copy->copy, copy->slot) == REACH_LOST;
    self->lost_bytes += is_lost ? sample_weight(details) : 0;
    roster_use(&self->view.threads, details->thread_id);
    return abridgement_keeps_sample(&self->abridged, details, sampled_size, is_lost);
}

static double allocated_bytes(const checkpointer *self) {
    double bytes = 0;
    for (size_t id = 0; id < self->heaps.count; id++) {
        const heap_view *heap = arena_array_at(&self->heaps, id);
        bytes += heap->total.is_mapped ? 0 : (double)heap->total.allocated_bytes;
    }
    return bytes;
}

static void write_samples(checkpointer *self, chunk_writer *writer, snapshot_record *summary) {
    for (sample_batch batch = {0}; view_next_samples(&self->view, &batch);) {
        sample_copy *copies = batch.samples;
        written_chain chains[SAMPLES_PER_BLOCK];
        uint64_t elements[SAMPLES_PER_BLOCK];
        size_t count = 0;
        for (size_t i = 0; i < batch.count; i++) {
            elements[count] = elements_of(&copies[i].copy.details);
            if (takes_sample(self, &copies[i], summary->time)) {
                chains[count] =
                    chain_writer_add_sample(&self->chains, &copies[i].copy, copies[i].slot);
                copies[count++] = copies[i];
            }
        }
        for (size_t i = 0; i < count; i++) {
            write_object(writer, &copies[i].copy, &chains[i]);
        }
        for (size_t i = 0; i < count; i++) {
            write_sample(self, writer, &copies[i].copy, &chains[i], elements[i], summary->time);
        }
        summary->live_samples += count;
    }
}

static void write_heaps(checkpointer *self, chunk_writer *writer, snapshot_record *summary) {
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
        write_class(writer, heap->total.heap, heap_with_id((int)id)->name);
        chunk_write_event(writer, EVENT_HEAP_TOTAL, &heap->total);
        if (!heap->total.is_mapped) {
            chain_writer_add_heap(&self->chains, (uint16_t)id);
        }
    }
}

static void write_threads(const sample_view *view, chunk_writer *writer) {
    const listed_thread *each = NULL;
    for (size_t at = 0; (each = roster_next_needed(&view->threads, &at));) {
        chunk_write_constant(writer, TYPE_THREAD, each->facts.name_id,
                             &(thread_record){each->facts.name, (uint64_t)each->facts.os_id});
    }
    for (size_t at = view->threads.present.count;
         (each = roster_next_needed(&view->threads, &at));) {
        chunk_write_event(writer, EVENT_EXITED_THREAD,
                          &(exited_thread_record){.time = (uint64_t)view->time_ns,
                                                  .thread = each->facts.name_id});
    }
}

static void write_modules(const sample_view *view, chunk_writer *writer) {
    const listed_module *each = NULL;
    for (size_t at = 0; (each = roster_next_needed(&view->modules, &at));) {
        const module *noted = each->noted;
        build_id_text build = build_id_as_text(build_id_of(&noted->identity));
        const char *name = basename(noted->path);
        write_class(writer, module_key(noted->id), name[0] ? name : "unnamed");
        chunk_write_event(writer, EVENT_MODULE,
                          &(module_record){.time = (uint64_t)view->time_ns,
                                           .module = module_key(noted->id),
                                           .path = noted->path,
                                           .build_id = build.text,
                                           .unloaded = each->entry.is_gone,
                                           .is_source = is_source_module(noted->id),
                                           .load_bias = noted->identity.bias});
    }
}

static void write_type(void *writer, const interned_name *type) {
    write_class(writer, type_key(type->id), type->text);
}

static void write_counters(const sampler_counters *counters, chunk_writer *writer,
                           snapshot_record *summary) {
    for (int i = 0; i < counters->history.thinning_count; i++) {
        thinning each = counters->history.thinnings[i];
        chunk_write_event(
            writer, EVENT_THINNING,
            &(thinning_record){.time = (uint64_t)each.time_ns, .interval = each.interval});
    }
    summary->interval = counters->interval;
    summary->interval_integral = counters->history.integral;
    summary->focus_integral = counters->history.focus_integral;
    summary->dropped_samples = counters->dropped_samples;
    summary->cut_stacks = counters->cut_stacks;
    summary->lost_stacks += counters->lost_stacks;
    chunk_write_event(writer, EVENT_SNAPSHOT, summary);
}

static void write_memory(checkpointer *self, const checkpoint_facts *facts, chunk_writer *writer,
                         snapshot_record *summary) {
    process_memory memory = self->residence.memory;
    summary->resident_bytes = memory.resident_bytes;
    residence_record split = residence_end(&self->residence, recorder.sees_whole_process);
    split.time = summary->time;
    split.threads -= split.threads < UNKNOWN_NUMBER && recorder.background_thread ? 1 : 0;
    split.inherited_bytes = facts->inherited_bytes;
    split.older_bytes = facts->older_bytes;
    split.malloc_bytes = facts->malloc_bytes;
    chunk_write_event(writer, EVENT_RESIDENCE, &split);
    write_own_usage(&self->meter, &memory, writer, summary->time);
}

static void write_process(checkpointer *self, const checkpoint_facts *facts, chunk_writer *writer,
                          uint64_t time) {
    process_record process = facts->process;
    process.time = time;
    process.format_version = FORMAT_VERSION;
    if (roster_use(&self->view.modules, self->view.program_module)) {
        process.program = module_key(self->view.program_module);
    }
    chunk_write_event(writer, EVENT_PROCESS, &process);

    /* JFR's tools want every class to have a loader, and every frame a type. */
    chunk_write_constant(writer, TYPE_SYMBOL, LOADER_NAME_KEY, &(text_record){"native"});
    chunk_write_constant(writer, TYPE_CLASS_LOADER, LOADER_KEY, &(loader_record){LOADER_NAME_KEY});
    chunk_write_constant(writer, TYPE_FRAME_TYPE, NATIVE_FRAME_KEY, &(text_record){"Native"});
    chunk_write_constant(writer, TYPE_FRAME_TYPE, LANGUAGE_FRAME_KEY,
                         &(text_record){"Interpreted"});
}

/* Samples need threads and stacks, stacks need functions, and functions need modules. Each step
 * finds out what the next one must write. */
bool checkpoint_write(checkpointer *self, const checkpoint_facts *facts, chunk_writer *writer,
                      snapshot_record *summary) {
    sample_view *view = &self->view;
    int64_t now_ns = recorder_age_ns();
    uint64_t dropped_snapshots = profilers_write_unwritten(writer);
    lock_tables *locks = locks_recorded();
    if (locks) {
        locks_flush(locks, &self->waits, writer);
    }
    self->heaps.count = 0;
    view_open(view, now_ns, add_heap, self);
    abridgement_plan(&self->abridged, view, facts->wanted_size, allocated_bytes(self),
                     is_reportable, self);
    self->abridged.keeps_all_lost = facts->keeps_all_lost;
    *summary = (snapshot_record){.time = (uint64_t)view->time_ns,
                                 .tested_until = (uint64_t)view->time_ns,
                                 .end = process_end_names[facts->end],
                                 .abridged_interval = self->abridged.interval,
                                 .earlier_chunks = facts->written_chunks,
                                 .failed_chunks = facts->failed_chunks,
                                 .dropped_snapshots = dropped_snapshots,
                                 .is_in_exit = facts->is_in_exit,
                                 .has_search = facts->search != NULL};
    self->lost_bytes = 0;
    self->chains = chain_writer_begin(facts->search, &self->abridged, writer);
    residence_begin(&self->residence, view, recorder.sees_whole_process);
    write_samples(self, writer, summary);
    write_memory(self, facts, writer, summary);
    stack_blobs_write(&self->blobs, &self->abridged, view, writer);
    if (view->has_failed) {
        return false;
    }
    write_process(self, facts, writer, summary->time);
    write_threads(view, writer);
    function_table_write(&self->blobs.functions, abridgement_is_whole(&self->abridged), view,
                         writer);
    write_modules(view, writer);
    summary->lost_stacks = self->blobs.lost;
    summary->perf_map_problem = self->blobs.functions.generated.problem;
    write_heaps(self, writer, summary);
    view_visit_types(view, write_type, writer);
    sampler_counters counters;
    if (!view_close(view, &counters)) {
        return false;
    }
    if (locks) {
        locks_write_counts(&self->waits, counters.evicted_waits, writer, summary->time);
    }
    write_counters(&counters, writer, summary);
    return true;
}
