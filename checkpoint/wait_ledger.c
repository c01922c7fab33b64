#include "checkpoint/wait_ledger.h"

#include "checkpoint/keys.h"

typedef struct ledger_update {
    wait_ledger *ledger;
    const wait_source *waits;
    sampler *source;
    chunk_writer *writer;
    stack *stacks[WAIT_SLOTS]; /* NULL for a slot that was dropped */
} ledger_update;

static stack_frame registered_frame(const ledger_update *update, stack_frame frame) {
    const module_note *note = module_notes_at(update->waits->modules, frame.module_id);
    frame.module_id = note ? module_registry_note_identified(&update->source->modules,
                                                             &note->identity, note->loader_name)
                           : 0;
    return frame.module_id ? frame : (stack_frame){0};
}

/* Call with the sampler locked. */
static stack *intern(const ledger_update *update, const wait_key *key) {
    sampler *source = update->source;
    stack_key *whole = &source->scratch;
    whole->heap_id = WAITING_STACK;
    whole->type_id = name_table_intern(&source->names, key->kind, true);
    whole->is_cut = key->stack.is_cut != 0;
    whole->depth = key->stack.depth;
    for (uint32_t i = 0; i < whole->depth; i++) {
        whole->frames[i] = registered_frame(update, key->stack.frames[i]);
    }
    stack *interned = stack_table_intern(&source->stacks, whole);
    if (interned && interned->waited.waits == 0 &&
        update->ledger->stack_count++ >= MAX_WAITING_STACKS) {
        update->ledger->stack_count--;
        stack_table_remove(&source->stacks, interned);
        return NULL;
    }
    return interned;
}

static void take_sums(void *context, uint32_t slot, const wait_key *key, wait_sums sums) {
    ledger_update *update = context;
    stack *owner = NULL;
    if (sampler_lock(update->source)) {
        owner = intern(update, key);
        sampler_unlock(update->source);
    }
    update->stacks[slot] = owner;
    if (!owner) {
        update->ledger->losses.waits += sums.waits;
        update->ledger->losses.wait_ns += sums.wait_ns;
        return;
    }
    owner->live_samples = 1; /* this chunk's events need it */
    wait_sums *total = &owner->waited;
    total->waits += sums.waits;
    total->wait_ns += sums.wait_ns;
    total->longest_ns = sums.longest_ns > total->longest_ns ? sums.longest_ns : total->longest_ns;
}

static void take_waiter(void *context, uint32_t slot, const thread_facts *thread, wait_sums sums) {
    ledger_update *update = context;
    if (update->stacks[slot] && sampler_lock(update->source)) {
        thread_parts_add(&update->source->stacks.parts, &update->stacks[slot]->by_thread, thread,
                         (double)sums.wait_ns, (double)sums.waits);
        sampler_unlock(update->source);
    }
}

static void write_long_wait(void *context, const long_wait *event) {
    ledger_update *update = context;
    const stack *owner = update->stacks[event->slot];
    if (!owner || !owner->type_id || !sampler_lock(update->source)) {
        update->ledger->losses.long_waits++;
        return;
    }
    uint64_t thread = ++update->source->threads.last_id; /* a waiter is in no registry */
    sampler_unlock(update->source);
    int64_t start_ns = event->end_ns - (int64_t)event->wait_ns - update->waits->recording_start_ns;
    chunk_write_constant(update->writer, TYPE_THREAD, thread,
                         &(thread_record){event->thread_name, (uint64_t)event->os_id});
    chunk_write_event(update->writer, EVENT_LONG_WAIT,
                      &(long_wait_record){.time = start_ns > 0 ? (uint64_t)start_ns : 0,
                                          .wait = event->wait_ns,
                                          .thread = thread,
                                          .stack = owner->id,
                                          .kind = type_key(owner->type_id),
                                          .address = ~event->inverted_address});
    update->ledger->long_waits++;
}

void wait_ledger_update(wait_ledger *ledger, const wait_source *waits, sampler *source,
                        chunk_writer *writer) {
    ledger_update update = {ledger, waits, source, writer, {0}};
    wait_table_flush(waits->table,
                     &(wait_visitor){take_sums, take_waiter, write_long_wait, &update},
                     &ledger->losses);
}

void wait_ledger_write(wait_ledger *ledger, stack_blobs *blobs, chunk_writer *writer,
                       uint64_t time) {
    ledger->losses.waits += blobs->shed_waits.waits;
    ledger->losses.wait_ns += blobs->shed_waits.wait_ns;
    ledger->stack_count -= blobs->shed_waiting_stacks;
    blobs->shed_waits = (wait_sums){0};
    blobs->shed_waiting_stacks = 0;
    chunk_write_event(writer, EVENT_LOCKS,
                      &(locks_record){.time = time,
                                      .dropped_waits = ledger->losses.waits,
                                      .dropped_wait = ledger->losses.wait_ns,
                                      .long_waits = ledger->long_waits,
                                      .dropped_long_waits = ledger->losses.long_waits});
}
