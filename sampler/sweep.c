#include "sampler/sweep.h"

#include <stdatomic.h>

enum { LONGEST_RUN = 64, RING = MAX_YOUNG_COLLECTIONS + 1 };

void collection_begin(const sample_table *table, tenure_heap *heap) {
    /* A collection that never finished has aged no sample, so this one takes its number. */
    uint32_t number = heap->collections_finished + 1;
    heap->serial_at_collection[number % RING] = table->last_serial;
    heap->collections_begun = number;
}

void sweep_begin(const sample_table *table, tenure_heap *heap, bool young_only, size_t workers) {
    if (heap->collections_begun == heap->collections_finished) {
        collection_begin(table, heap);
    }
    uint32_t number = heap->collections_begun;
    uint32_t young_for = heap->options.young_collections ? heap->options.young_collections : 1;
    sweep_plan *plan = &heap->sweep;
    plan->after_serial = young_only && number > young_for
                             ? heap->serial_at_collection[(number - young_for) % RING]
                             : 0;
    plan->last_serial = table->last_serial;
    plan->end_block = table->used_blocks;
    plan->workers = workers ? workers : 1;
    plan->next_block = 0;
}

void sweep_end(tenure_heap *heap) {
    heap->collections_finished = heap->collections_begun;
}

typedef struct sweeper {
    sample_table *table;
    tenure_fate fate;
    void *context;
    uint16_t heap_id;
    uint64_t after_serial, last_serial;
    size_t visited;
    bool has_moved, has_killed;
} sweeper;

/* Picking first keeps the loop of callbacks short. */
static uint64_t slots_to_visit(const sweeper *worker, const sample_block *block) {
    uint64_t newest = block->newest_serial;
    if (newest <= worker->after_serial) {
        return 0;
    }
    /* The serials would double the bytes that a full sweep reads, and it rarely needs them. */
    if (worker->after_serial == 0 && newest <= worker->last_serial) {
        return UINT64_MAX;
    }
    uint64_t mask = 0;
    for (size_t i = 0; i < SAMPLES_PER_BLOCK; i++) {
        uint64_t serial = block->serials[i];
        mask |= (uint64_t)(serial > worker->after_serial && serial <= worker->last_serial) << i;
    }
    return mask;
}

static void sweep_block(sweeper *worker, size_t number) {
    sample_block *block = &worker->table->blocks[number];
    const sweeper fixed = *worker; /* which the callback cannot change, so it stays in registers */
    uint64_t dead = 0;
    uint64_t moved = 0;
    size_t visited = 0;
    for (uint64_t left = slots_to_visit(worker, block); left; left &= left - 1) {
        int i = __builtin_ctzll(left);
        __builtin_prefetch(&block[1].addresses[i]);
        uintptr_t address = block->addresses[i];
        /* A callback that allocates may have filled the slot since. */
        if (!address || block->heap_ids[i] != fixed.heap_id ||
            (block->newest_serial > fixed.last_serial && block->serials[i] > fixed.last_serial)) {
            continue;
        }
        uintptr_t fate = (uintptr_t)fixed.fate(fixed.context, (void *)address);
        visited++;
        /* The swap fails if the sample was freed or thinned out meanwhile. */
        if (fate != address &&
            atomic_compare_exchange_strong(&block->addresses[i], &address, fate)) {
            dead |= (uint64_t)(fate == 0) << i;
            moved |= (uint64_t)(fate != 0) << i;
        }
    }
    if (dead) {
        block->dead |= dead;
        worker->has_killed = true;
    }
    if (moved) {
        block->moved |= moved;
        worker->has_moved = true;
    }
    worker->visited += visited;
}

size_t sweep_work(sample_table *table, tenure_heap *heap, tenure_fate fate, void *context) {
    sweep_plan *plan = &heap->sweep;
    sweeper worker = {table, fate,  context, heap->id, plan->after_serial, plan->last_serial,
                      0,     false, false};
    /* Runs get shorter as the end nears, so that the workers finish together. */
    for (size_t first = plan->next_block; first < plan->end_block; first = plan->next_block) {
        size_t run = 1 + (plan->end_block - first) / (2 * plan->workers);
        run = run < LONGEST_RUN ? run : LONGEST_RUN;
        first = atomic_fetch_add(&plan->next_block, run);
        size_t end = first + run < plan->end_block ? first + run : plan->end_block;
        for (size_t block = first; block < end; block++) {
            sweep_block(&worker, block);
        }
        if (worker.has_killed) { /* once a run, since all workers share these flags */
            sample_table_flag_dead(table, first, end);
            worker.has_killed = false;
        }
    }
    if (!heap->options.never_moves) {
        heap->moves++;
    }
    if (worker.has_moved) {
        heap->unindexed_moves++;
    }
    return worker.visited;
}
