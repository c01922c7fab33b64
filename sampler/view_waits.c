#include "sampler/state.h"
#include "sampler/view.h"

enum { MAX_WAITING_STACKS = 2048 };

static stack_frame registered_frame(const module_notes *notes, stack_frame frame) {
    const module_note *note = module_notes_at(notes, frame.module_id);
    frame.module_id =
        note ? module_registry_note_identified(&sampler.modules, &note->identity, note->loader_name)
             : 0;
    return frame.module_id ? frame : (stack_frame){0};
}

/* Further locks of a stack get only half of the table, so that new stacks still find room. */
static stack *entry_for_lock(stack_key *key, uintptr_t inverted_lock) {
    for (int number = 1; inverted_lock && number <= LOCKS_PER_STACK; number++) {
        key->heap_id = (uint16_t)(WAITING_STACK - number);
        stack *entry = stack_table_intern(&sampler.stacks, key);
        bool is_new = entry && entry->waited.waits == 0;
        if (is_new && number > 1 && sampler.waiting_stack_count >= MAX_WAITING_STACKS / 2) {
            stack_table_remove(&sampler.stacks, entry);
            break;
        }
        if (is_new || (entry && entry->inverted_lock == inverted_lock)) {
            entry->inverted_lock = inverted_lock;
            return entry;
        }
    }
    key->heap_id = WAITING_STACK;
    return stack_table_intern(&sampler.stacks, key);
}

stack *view_add_waits(const char *kind, uintptr_t inverted_lock, const short_stack *frames,
                      const module_notes *notes, wait_sums sums) {
    assert(lock_is_held(LOCK_ROTATION));
    if (!sampler_lock()) {
        return NULL;
    }
    stack_key *key = &sampler.scratch;
    key->type_id = name_table_intern(&sampler.names, kind, true);
    key->is_cut = frames->is_cut != 0;
    key->depth = frames->depth;
    for (uint32_t i = 0; i < key->depth; i++) {
        key->frames[i] = registered_frame(notes, frames->frames[i]);
    }
    stack *owner = entry_for_lock(key, inverted_lock);
    if (owner && owner->waited.waits == 0 && sampler.waiting_stack_count == MAX_WAITING_STACKS) {
        stack_table_remove(&sampler.stacks, owner);
        owner = NULL;
    } else if (owner) {
        wait_sums *total = &owner->waited;
        sampler.waiting_stack_count += total->waits == 0;
        owner->live_samples = 1;
        total->waits += sums.waits;
        total->wait_ns += sums.wait_ns;
        total->longest_ns =
            sums.longest_ns > total->longest_ns ? sums.longest_ns : total->longest_ns;
    }
    sampler_unlock();
    return owner;
}

void view_add_waiter(stack *waiting, const thread_facts *thread, wait_sums sums) {
    if (waiting && sampler_lock()) {
        thread_parts_add(&sampler.stacks.parts, &waiting->by_thread, thread, (double)sums.wait_ns,
                         (double)sums.waits);
        sampler_unlock();
    }
}

uint32_t view_take_thread_key(void) {
    if (!sampler_lock()) {
        return 0;
    }
    uint32_t key = ++sampler.threads.last_id;
    sampler_unlock();
    return key;
}
