#include "sampler/mapping_index.h"

static mapping_entry entry_at(const mapping_index *index, size_t place) {
    return *(const mapping_entry *)arena_array_at(&index->entries, place);
}

static size_t entries_up_to(const mapping_index *index, uintptr_t address) {
    return count_up_to(index->entries.items, index->entries.count, sizeof(mapping_entry), address);
}

static bool is_live(const sample_table *table, mapping_entry entry) {
    return *slot_address(table, entry.slot) == entry.start &&
           slot_details(table, entry.slot)->kind != SAMPLE_OBJECT;
}

static void drop_dead_entries(mapping_index *index, const sample_table *table) {
    mapping_entry *entries = index->entries.items;
    size_t kept = 0;
    for (size_t i = 0; i < index->entries.count; i++) {
        entries[kept] = entries[i];
        kept += is_live(table, entries[i]);
    }
    index->entries.count = kept;
}

bool mapping_index_add(mapping_index *index, sample_table *table, mapping_entry entry) {
    assert(lock_is_held(LOCK_SAMPLER));
    if (index->entries.count == index->entries.capacity) {
        drop_dead_entries(index, table);
    }
    if (entry.slot != NO_SLOT &&
        arena_array_insert(&index->entries, entries_up_to(index, entry.start), &entry)) {
        return true;
    }
    sample_table_kill(table, entry.slot, entry.start);
    return false;
}

/* Returns whether the entry stays, as the part below the range. A stack goes as a whole. */
static bool keep_head(sample_table *table, mapping_entry entry, address_range range) {
    const sample_details *details = slot_details(table, entry.slot);
    if (entry.start + details->size <= range.start) {
        return true;
    }
    if (details->kind == SAMPLE_MAPPING && entry.start < range.start) {
        sample_table_reweigh(table, entry.slot, range.start - entry.start,
                             details->odds.probability);
        return true;
    }
    sample_table_kill(table, entry.slot, entry.start);
    return false;
}

unsigned mapping_index_cut(mapping_index *index, sample_table *table, address_range range) {
    assert(lock_is_held(LOCK_SAMPLER));
    size_t place = entries_up_to(index, range.start);
    for (place -= place > 0;
         place < index->entries.count && entry_at(index, place).start < range.end;) {
        mapping_entry entry = entry_at(index, place);
        sample_details tail =
            is_live(table, entry) ? *slot_details(table, entry.slot) : (sample_details){0};
        if (tail.size && keep_head(table, entry, range)) {
            place++;
        } else {
            arena_array_remove(&index->entries, place);
        }
        if (tail.kind == SAMPLE_MAPPING && entry.start + tail.size > range.end) {
            tail.size -= range.end - entry.start;
            entry.start = range.end;
            entry.slot = sample_table_insert(table, entry.heap, entry.start, &tail);
            return !mapping_index_add(index, table, entry);
        }
    }
    return 0;
}

bool mapping_index_test_next_stack(const mapping_index *index, sample_table *table,
                                   uintptr_t *address) {
    assert(lock_is_held(LOCK_SAMPLER));
    for (size_t place = entries_up_to(index, *address); place < index->entries.count; place++) {
        mapping_entry entry = entry_at(index, place);
        const sample_details *details = slot_details(table, entry.slot);
        if (is_live(table, entry) && details->kind == SAMPLE_THREAD_STACK) {
            if (!libc_is_thread_descriptor(entry.start + details->size - sizeof(uintptr_t))) {
                sample_table_kill(table, entry.slot, entry.start);
            }
            *address = entry.start;
            return true;
        }
    }
    return false;
}

bool mapping_backs_heap(const mapping_index *index, const stack *mapped_from) {
    const stack_frame *frame = mapped_from->frames;
    for (size_t i = 0, count = index->allocator_count; mapped_from->depth > 0 && i < count; i++) {
        /* A frame from before the unwinder was loaded does not know its function's start. */
        const stack_frame *backer = &index->allocator_functions[i];
        if (backer->module_id == frame->module_id &&
            (backer->function_start == frame->function_start ||
             backer->address == frame->address)) {
            return true;
        }
    }
    return false;
}

bool mapping_index_note_object(mapping_index *index, const sample_table *table, uintptr_t address) {
    assert(lock_is_held(LOCK_SAMPLER));
    size_t count = entries_up_to(index, address);
    if (count == 0) {
        return false;
    }
    mapping_entry entry = entry_at(index, count - 1);
    const sample_details *mapping = slot_details(table, entry.slot);
    if (!is_live(table, entry) || mapping->kind != SAMPLE_MAPPING ||
        address - entry.start >= mapping->size) {
        return false;
    }
    if (mapping->stack->depth > 0 && index->allocator_count < MAX_ALLOCATOR_FUNCTIONS &&
        !mapping_backs_heap(index, mapping->stack)) {
        index->allocator_functions[index->allocator_count] = mapping->stack->frames[0];
        index->allocator_count++;
    }
    return true;
}
