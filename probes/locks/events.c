/* Moves the waits for locks from their table into the sampler's stacks, and into the chunk. */
#include "core/recorder.h"
#include "probes/locks/profiler.h"
#include "sampler/view.h"
#include "writer/keys.h"

typedef struct wait_flush {
    const module_notes *modules;
    wait_counts *counts;
    chunk_writer *writer;
} wait_flush;

/* Under the rotation's lock, whose stack it would fill. NULL for a part that was dropped. */
static stack *stack_of_part[WAIT_PARTS];

static void take_sums(void *context, uint32_t part, const wait_key *key, uintptr_t inverted_lock,
                      wait_sums sums) {
    wait_flush *flush = context;
    stack_of_part[part] =
        view_add_waits(key->kind, inverted_lock, &key->stack, flush->modules, sums);
    if (!stack_of_part[part]) {
        flush->counts->dropped_waits += sums.waits;
        flush->counts->dropped_ns += sums.wait_ns;
    }
}

static void take_waiter(void *context, uint32_t part, const thread_facts *thread, wait_sums sums) {
    (void)context;
    view_add_waiter(stack_of_part[part], thread, sums);
}

static void write_long_wait(void *context, const long_wait *event) {
    wait_flush *flush = context;
    const stack *owner = stack_of_part[event->part];
    uint64_t thread = owner && owner->type_id ? view_take_thread_key() : 0;
    if (!thread) {
        flush->counts->dropped_long_waits++;
        return;
    }
    int64_t start_ns = event->end_ns - (int64_t)event->wait_ns - recorder.start_ns;
    chunk_write_constant(flush->writer, TYPE_THREAD, thread,
                         &(thread_record){event->thread_name, (uint64_t)event->os_id});
    chunk_write_event(flush->writer, EVENT_LONG_WAIT,
                      &(long_wait_record){.time = start_ns > 0 ? (uint64_t)start_ns : 0,
                                          .wait = event->wait_ns,
                                          .thread = thread,
                                          .stack = owner->id,
                                          .kind = type_key(owner->type_id),
                                          .address = ~event->inverted_address});
    flush->counts->long_waits++;
}

void locks_flush(lock_tables *tables, wait_counts *counts, chunk_writer *writer) {
    wait_flush flush = {&tables->modules, counts, writer};
    wait_visitor visitor = {take_sums, take_waiter, write_long_wait, &flush};
    wait_table_flush(&tables->for_chunks, &visitor, counts);
}

void locks_write_counts(const wait_counts *counts, wait_sums evicted, chunk_writer *writer,
                        uint64_t time) {
    chunk_write_event(writer, EVENT_LOCKS,
                      &(locks_record){.time = time,
                                      .dropped_waits = counts->dropped_waits + evicted.waits,
                                      .dropped_wait = counts->dropped_ns + evicted.wait_ns,
                                      .long_waits = counts->long_waits,
                                      .dropped_long_waits = counts->dropped_long_waits});
}
