#include "probes/locks/ledger.h"

#include "sampler/waiting_stacks.h"
#include "writer/keys.h"

typedef struct ledger_update {
    wait_ledger *ledger;
    const wait_source *waits;
    chunk_writer *writer;
    stack *stacks[WAIT_SLOTS]; /* NULL for a slot that was dropped */
} ledger_update;

static void take_sums(void *context, uint32_t slot, const wait_key *key, wait_sums sums) {
    ledger_update *update = context;
    update->stacks[slot] = sampler_add_waits(key->kind, &key->stack, update->waits->modules, sums);
    if (!update->stacks[slot]) {
        update->ledger->losses.waits += sums.waits;
        update->ledger->losses.wait_ns += sums.wait_ns;
    }
}

static void take_waiter(void *context, uint32_t slot, const thread_facts *thread, wait_sums sums) {
    sampler_add_waiter(((ledger_update *)context)->stacks[slot], thread, sums);
}

static void write_long_wait(void *context, const long_wait *event) {
    ledger_update *update = context;
    const stack *owner = update->stacks[event->slot];
    uint64_t thread = owner && owner->type_id ? sampler_take_thread_key() : 0;
    if (!thread) {
        update->ledger->losses.long_waits++;
        return;
    }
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

void wait_ledger_update(wait_ledger *ledger, const wait_source *waits, chunk_writer *writer) {
    ledger_update update = {ledger, waits, writer, {0}};
    wait_table_flush(waits->table,
                     &(wait_visitor){take_sums, take_waiter, write_long_wait, &update},
                     &ledger->losses);
}

void wait_ledger_write(const wait_ledger *ledger, chunk_writer *writer, uint64_t time) {
    wait_sums evicted = sampler_evicted_waits();
    chunk_write_event(writer, EVENT_LOCKS,
                      &(locks_record){.time = time,
                                      .dropped_waits = ledger->losses.waits + evicted.waits,
                                      .dropped_wait = ledger->losses.wait_ns + evicted.wait_ns,
                                      .long_waits = ledger->long_waits,
                                      .dropped_long_waits = ledger->losses.long_waits});
}
