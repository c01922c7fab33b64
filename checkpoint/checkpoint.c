#include "checkpoint/checkpoint.h"

#include "base/chance.h"
#include "base/process.h"
#include "checkpoint/keys.h"

#define NOT_AN_ARRAY UINT64_C(0x80000000)

void checkpointer_reset(checkpointer *self, size_t memory_limit) {
    arena_clear(&self->memory);
    self->memory.limit = memory_limit;
    thread_roster_init(&self->threads, &self->memory);
    module_roster_init(&self->modules, &self->memory);
    self->blobs = (stack_blobs){.memory = &self->memory, .functions = {.memory = &self->memory}};
}

static void write_sample(checkpointer *self, chunk_writer *writer, const sample *live,
                         uint64_t time) {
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
                          .object = live->serial,
                          .array_elements = NOT_AN_ARRAY,
                          .weight = rounded(sample_weight(details)),
                          .probability = details->odds.probability,
                          .ticket = details->odds.ticket,
                      });
}

static bool write_samples(checkpointer *self, sampler *source, chunk_writer *writer,
                          snapshot_record *summary) {
    double live_bytes = 0;
    for (size_t block = 0; block < source->table.block_count; block++) {
        sample copies[SAMPLES_PER_BLOCK];
        if (!sampler_lock(source)) {
            return false;
        }
        size_t copied = sample_table_copy_block(&source->table, block, copies);
        sampler_unlock(source);

        size_t count = 0;
        for (size_t i = 0; i < copied; i++) {
            if (copies[i].details.born_ns <= (int64_t)summary->time) {
                copies[count++] = copies[i];
            }
        }
        for (size_t i = 0; i < count; i++) {
            stack *owner = copies[i].details.stack;
            owner->live_samples++;
            live_bytes += sample_weight(&copies[i].details);
            chunk_write_constant(
                writer, TYPE_OLD_OBJECT, copies[i].serial,
                &(object_record){.address = copies[i].address, .heap = heap_key(owner->heap_id)});
        }
        for (size_t i = 0; i < count; i++) {
            write_sample(self, writer, &copies[i], summary->time);
        }
        summary->live_samples += count;
    }
    summary->live_bytes = rounded(live_bytes);
    return true;
}

static void write_heaps(const checkpoint_facts *facts, const sampler_totals *totals,
                        chunk_writer *writer, uint64_t time) {
    for (uint16_t id = 0; id < MAX_HEAPS && facts->heap_name(id); id++) {
        write_class(writer, heap_key(id), facts->heap_name(id));
        chunk_write_event(
            writer, EVENT_HEAP_TOTAL,
            &(heap_total_record){.time = time,
                                 .heap = heap_key(id),
                                 .allocated_bytes = rounded(totals->allocated_bytes[id])});
    }
}

/* Also lets the interval fall, which happens once a rotation. */
static bool write_counters(sampler *source, const checkpoint_facts *facts, chunk_writer *writer,
                           snapshot_record *summary) {
    if (!sampler_lock(source)) {
        return false;
    }
    interval_relax(&source->control, source->table.count < source->table.capacity / 2,
                   (int64_t)summary->time);
    interval_history history = source->control.history;
    sampler_totals totals = source->totals;
    sampler_unlock(source);

    write_heaps(facts, &totals, writer, summary->time);
    for (int i = 0; i < history.thinning_count; i++) {
        chunk_write_event(writer, EVENT_THINNING,
                          &(thinning_record){.time = (uint64_t)history.thinnings[i].time_ns,
                                             .interval = history.thinnings[i].interval});
    }
    process_memory memory = process_own_memory();
    summary->resident_bytes = memory.resident_bytes;
    summary->anonymous_bytes = memory.anonymous_bytes;
    summary->interval = source->control.interval;
    summary->interval_integral = history.integral;
    summary->dropped_samples = source->dropped_samples;
    summary->cut_stacks = totals.cut_stacks;
    summary->lost_stacks += totals.lost_stacks;
    chunk_write_event(writer, EVENT_SNAPSHOT, summary);
    return true;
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
}

bool checkpoint_write(checkpointer *self, sampler *source, const checkpoint_facts *facts,
                      chunk_writer *writer, snapshot_record *summary) {
    if (!sampler_lock(source)) {
        return false;
    }
    int64_t time_ns = sampler_draw_line(source, facts->now_ns);
    module_roster_update(&self->modules, source);
    sampler_unlock(source);
    *summary = (snapshot_record){.time = (uint64_t)time_ns,
                                 .end = process_end_names[facts->end],
                                 .failed_chunks = facts->failed_chunks};
    /* Samples need threads and stacks, stacks need functions, and functions need modules. Each
     * step finds out what the next one must write, and what it can shed. */
    if (!thread_roster_update(&self->threads, source, time_ns) ||
        !write_samples(self, source, writer, summary) ||
        !stack_blobs_write(&self->blobs, source, &self->modules, writer, time_ns)) {
        return false;
    }
    write_process(self, source, facts, writer, summary->time);
    thread_roster_write(&self->threads, writer, summary->time);
    function_table_write(&self->blobs.functions, &self->modules, writer);
    module_roster_write(&self->modules, source, writer, summary->time);
    summary->lost_stacks = self->blobs.lost;
    return write_counters(source, facts, writer, summary);
}
