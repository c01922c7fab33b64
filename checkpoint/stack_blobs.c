#include "checkpoint/stack_blobs.h"

#include <string.h>

#include "base/chance.h"
#include "writer/keys.h"

typedef struct stack_blob {
    uint32_t size;
    uint8_t bytes[];
} stack_blob;

typedef struct stack_writing {
    stack_blobs *blobs;
    abridgement *plan;
    chunk_writer *writer;
    uint64_t time;
} stack_writing;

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
                        .address = is_language || point_of_frame(frame) ? 0 : frame->address,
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

static void write_blob(const stack_writing *writing, const stack *owner) {
    if (!abridgement_is_whole(writing->plan)) {
        function_table_want(&writing->blobs->functions, owner);
    }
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

static void free_blob(void *context, stack *evicted) {
    stack_blobs *blobs = ((stack_writing *)context)->blobs;
    if (evicted->blob) {
        release_functions(blobs, evicted, evicted->depth);
        arena_free(blobs->memory, evicted->blob, sizeof *evicted->blob + evicted->blob->size);
    }
}

static void write_total(const stack_writing *writing, const struct viewed_stack *viewed) {
    const stack *owner = viewed->owner;
    const wait_sums *waited = &owner->waited;
    if (is_waiting(owner)) {
        chunk_write_event(writing->writer, EVENT_WAIT_TOTAL,
                          &(wait_total_record){writing->time, owner->id, type_key(owner->type_id),
                                               waited->waits, waited->wait_ns, waited->longest_ns,
                                               owner->inverted_lock ? ~owner->inverted_lock : 0});
    } else {
        chunk_write_event(
            writing->writer, EVENT_STACK_TOTAL,
            &(stack_total_record){.time = writing->time,
                                  .stack = owner->id,
                                  .heap = heap_key(owner->heap_id),
                                  .type = type_key(owner->type_id),
                                  .allocated_bytes = rounded(viewed->allocated_bytes),
                                  .allocated_objects = rounded(viewed->allocated_objects),
                                  .focus_share = viewed->focus_share});
    }
}

static void write_batch(void *context, const stack_batch *batch) {
    const stack_writing *writing = context;
    bool is_kept[STACKS_PER_BATCH];
    for (size_t i = 0; i < batch->count; i++) {
        /* A stack that is left out gets its blob too, while its functions can still be named. */
        stack *owner = batch->stacks[i].owner;
        owner->blob = owner->blob ? owner->blob : serialize(writing->blobs, owner);
        is_kept[i] = abridgement_keeps_stack(writing->plan, &batch->stacks[i]);
        if (is_kept[i]) {
            write_blob(writing, owner);
        }
    }
    for (size_t i = 0; i < batch->count; i++) {
        if (is_kept[i]) {
            write_total(writing, &batch->stacks[i]);
        }
    }
    for (size_t i = 0; i < batch->parts.count; i++) {
        const viewed_part *copy = arena_array_at(&batch->parts, i);
        if (!is_kept[copy->place]) {
            continue;
        }
        chunk_write_event(
            writing->writer, EVENT_THREAD_TOTAL,
            &(thread_total_record){writing->time, batch->stacks[copy->place].owner->id,
                                   copy->part.name, (uint64_t)copy->part.os_id,
                                   rounded(copy->part.amount), rounded(copy->part.count)});
    }
}

void stack_blobs_write(stack_blobs *blobs, abridgement *plan, sample_view *view,
                       chunk_writer *writer) {
    stack_writing writing = {blobs, plan, writer, (uint64_t)view->time_ns};
    view_visit_stacks(view, blobs->memory, write_batch, free_blob, &writing);
}
