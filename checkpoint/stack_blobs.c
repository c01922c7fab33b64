#include "checkpoint/stack_blobs.h"

#include <string.h>

#include "base/chance.h"
#include "checkpoint/keys.h"

typedef struct stack_blob {
    uint32_t size;
    uint8_t bytes[];
} stack_blob;

enum { WEIGHT_CLASSES = 64, BATCH = 64 };

typedef struct stack_writing {
    stack_blobs *blobs;
    sampler *source;
    const module_roster *modules;
    chunk_writer *writer;
    int64_t time_ns;
    unsigned lightest_class; /* of the idle stacks that stay */
    size_t room_in_lightest_class;
    size_t unloaded_waiting_stacks;
} stack_writing;

/* Blobs */

static void release_functions(stack_blobs *blobs, const stack *owner, uint32_t depth) {
    for (uint32_t i = 0; i < depth; i++) {
        function_table_release(&blobs->functions, &owner->frames[i]);
    }
}

static uint8_t *encode_frame(uint8_t *out, const stack_frame *frame, uint64_t function_id) {
    bool is_language = is_source_module(frame->module_id);
    return encode_record(
        out, TYPE_STACK_FRAME,
        &(frame_record){.method = function_key(function_id),
                        .line = is_language ? frame->address : 0,
                        .address = is_language ? 0 : frame->address,
                        .frame_type = is_language ? LANGUAGE_FRAME_KEY : NATIVE_FRAME_KEY});
}

static stack_blob *serialize(stack_blobs *blobs, const stack *owner) {
    uint8_t bytes[MAX_RECORD_SIZE];
    uint8_t *end = encode_stack_trace_start(bytes, owner->is_cut, owner->depth);
    uint32_t done = 0;
    uint64_t function_id = 0;
    for (; done < owner->depth &&
           function_table_retain(&blobs->functions, &owner->frames[done], &function_id);
         done++) {
        end = encode_frame(end, &owner->frames[done], function_id);
    }
    size_t size = (size_t)(end - bytes);
    bool fits = done == owner->depth && arena_has_room(blobs->memory);
    stack_blob *blob = fits ? arena_allocate(blobs->memory, sizeof *blob + size) : NULL;
    if (!blob) {
        release_functions(blobs, owner, done);
        return NULL;
    }
    blob->size = (uint32_t)size;
    memcpy(blob->bytes, bytes, size);
    blobs->serialized++;
    return blob;
}

static void write_blob(const stack_writing *writing, stack *owner) {
    owner->blob = owner->blob ? owner->blob : serialize(writing->blobs, owner);
    if (owner->blob) {
        chunk_write_encoded_constant(writing->writer, TYPE_STACK_TRACE, owner->id,
                                     owner->blob->bytes, owner->blob->size);
        return;
    }
    uint8_t empty[2];
    encode_stack_trace_start(empty, true, 0);
    chunk_write_encoded_constant(writing->writer, TYPE_STACK_TRACE, owner->id, empty, sizeof empty);
    writing->blobs->lost += owner->live_samples > 0;
}

static void shed(const stack_writing *writing, stack *idle) {
    if (idle->blob) {
        release_functions(writing->blobs, idle, idle->depth);
        arena_free(writing->blobs->memory, idle->blob, sizeof *idle->blob + idle->blob->size);
    }
    writing->blobs->shed_waits.waits += idle->waited.waits;
    writing->blobs->shed_waits.wait_ns += idle->waited.wait_ns;
    writing->blobs->shed_waiting_stacks += idle->heap_id == WAITING_STACK;
    stack_table_remove(&writing->source->stacks, idle);
}

/* Which stacks stay. These run under the sampler's lock. */

static bool is_idle(const stack_writing *writing, const stack *each) {
    return each->live_samples == 0 && each->used_at_ns <= writing->time_ns &&
           each->heap_id != WAITING_STACK;
}

/* Its modules may be newer than the roster. */
static bool is_too_new(const stack_writing *writing, const stack *each) {
    return !each->blob && each->live_samples == 0 && each->used_at_ns > writing->time_ns;
}

static unsigned weight_class(const stack *each) {
    return 63 - (unsigned)__builtin_clzll(rounded(each->allocated_bytes) | 1);
}

static bool has_unloaded_frame(const stack_writing *writing, const stack *each) {
    for (uint32_t i = 0; i < each->depth && writing->modules->unloaded.count > 0; i++) {
        if (module_roster_is_unloaded(writing->modules, each->frames[i].module_id)) {
            return true;
        }
    }
    return false;
}

static bool stays(stack_writing *writing, const stack *each) {
    if (each->heap_id == WAITING_STACK && each->live_samples == 0 &&
        has_unloaded_frame(writing, each)) {
        return ++writing->unloaded_waiting_stacks <= MAX_UNLOADED_WAITING_STACKS;
    }
    if (!is_idle(writing, each)) {
        return true;
    }
    /* A stack has no totals left once its samples have got their types or their frames. */
    if (each->allocated_objects < 0.5 || has_unloaded_frame(writing, each)) {
        return false;
    }
    if (weight_class(each) == writing->lightest_class && writing->room_in_lightest_class > 0) {
        writing->room_in_lightest_class--;
        return true;
    }
    return weight_class(each) > writing->lightest_class;
}

/* False if it has lost the lock. */
static bool make_room_for_heaviest(stack_writing *writing) {
    size_t idle[WEIGHT_CLASSES] = {0};
    size_t seen = 0;
    for (const stack *each = writing->source->stacks.stacks; each; each = each->hh.next) {
        idle[weight_class(each)] += is_idle(writing, each);
        if (++seen % BATCH == 0 && !sampler_give_way(writing->source)) {
            return false;
        }
    }
    writing->room_in_lightest_class = MAX_IDLE_STACKS;
    writing->lightest_class = WEIGHT_CLASSES - 1;
    while (writing->lightest_class > 0 &&
           idle[writing->lightest_class] < writing->room_in_lightest_class) {
        writing->room_in_lightest_class -= idle[writing->lightest_class--];
    }
    return true;
}

/* Writing */

static stack_total_record total_of(const stack_writing *writing, const stack *each) {
    return (stack_total_record){
        .time = (uint64_t)writing->time_ns,
        .stack = each->id,
        .heap = heap_key(each->heap_id),
        .type = type_key(each->type_id),
        .allocated_bytes = rounded(each->allocated_bytes),
        .allocated_objects = rounded(each->allocated_objects),
    };
}

static void write_total(chunk_writer *writer, const stack *each, const stack_total_record *total) {
    const wait_sums *waited = &each->waited;
    if (each->heap_id == WAITING_STACK) {
        chunk_write_event(writer, EVENT_WAIT_TOTAL,
                          &(wait_total_record){total->time, total->stack, total->type,
                                               waited->waits, waited->wait_ns, waited->longest_ns});
    } else {
        chunk_write_event(writer, EVENT_STACK_TOTAL, total);
    }
}

typedef struct copied_part {
    uint64_t stack_id;
    thread_part part;
} copied_part;

static void copy_parts(const stack_writing *writing, stack *each, arena_array *copies) {
    thread_parts_fold(&writing->source->stacks.parts, &each->by_thread);
    for (const thread_part *part = each->by_thread; part; part = part->next) {
        if (part->count >= 0.5) {
            arena_array_append(copies, &(copied_part){each->id, *part});
        }
    }
}

static void write_parts(const stack_writing *writing, arena_array *copies) {
    for (size_t i = 0; i < copies->count; i++) {
        const copied_part *copy = arena_array_at(copies, i);
        chunk_write_event(writing->writer, EVENT_THREAD_TOTAL,
                          &(thread_total_record){(uint64_t)writing->time_ns, copy->stack_id,
                                                 copy->part.name, (uint64_t)copy->part.os_id,
                                                 rounded(copy->part.amount),
                                                 rounded(copy->part.count)});
    }
    arena_array_free(copies);
}

bool stack_blobs_write(stack_blobs *blobs, sampler *source, const module_roster *modules,
                       chunk_writer *writer, int64_t time_ns) {
    stack_writing writing = {blobs, source, modules, writer, time_ns, 0, 0, 0};
    if (!sampler_lock(source) || !make_room_for_heaviest(&writing)) {
        return false;
    }
    /* Others only append, so the place in the list holds while the lock is let go. */
    for (stack *next = source->stacks.stacks; next;) {
        stack *batch[BATCH];
        stack_total_record totals[BATCH];
        arena_array parts = ARENA_ARRAY(blobs->memory, copied_part);
        size_t count = 0;
        for (int seen = 0; next && seen < BATCH && parts.count < BATCH; seen++) {
            stack *each = next;
            next = each->hh.next;
            if (!stays(&writing, each)) {
                shed(&writing, each);
            } else if (!is_too_new(&writing, each)) {
                totals[count] = total_of(&writing, each);
                batch[count++] = each;
                copy_parts(&writing, each, &parts);
            }
        }
        sampler_unlock(source);
        for (size_t i = 0; i < count; i++) {
            write_blob(&writing, batch[i]);
            batch[i]->live_samples = 0;
        }
        for (size_t i = 0; i < count; i++) {
            write_total(writer, batch[i], &totals[i]);
        }
        write_parts(&writing, &parts);
        if (!sampler_lock(source)) {
            return false;
        }
    }
    sampler_unlock(source);
    return true;
}
