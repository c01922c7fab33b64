#include "allocators/glibc/block_index.h"

#include "base/rounding.h"

enum { MARKS_SPAN = 64 * CHUNK_STEP };

/* A bit for each place at which a chunk could start. */
typedef struct chunk_marks {
    uint64_t starts, in_use;
    size_t covering; /* the offset in the region of the chunk that reaches in from before */
} chunk_marks;

static uint64_t bit_at(size_t offset) {
    return UINT64_C(1) << offset % MARKS_SPAN / CHUNK_STEP;
}

chunk_region *block_index_add_region(block_index *index, address_range range) {
    size_t count = units_for(range.end - range.start, MARKS_SPAN);
    SCRATCH_APPEND(index->regions) =
        (chunk_region){range, scratch_map(count * sizeof(chunk_marks))};
    return &index->regions.items[index->regions.count - 1];
}

void region_note_chunk(chunk_region *region, const malloc_chunk *each, bool is_in_use) {
    size_t offset = (uintptr_t)each - region->range.start;
    size_t first = offset / MARKS_SPAN;
    region->marks[first].starts |= bit_at(offset);
    region->marks[first].in_use |= is_in_use ? bit_at(offset) : 0;
    for (size_t later = first + 1; later * MARKS_SPAN < offset + chunk_size(each); later++) {
        region->marks[later].covering = offset;
    }
    region->range.end = (uintptr_t)each + chunk_size(each);
}

void block_index_add_mapped(block_index *index, const malloc_chunk *mapped) {
    SCRATCH_APPEND(index->regions) =
        (chunk_region){{(uintptr_t)mapped, (uintptr_t)mapped + chunk_size(mapped)}, NULL};
}

void block_index_sort(block_index *index) {
    if (index->regions.count > 0) {
        SCRATCH_SORT(index->regions, starts_before);
        index->span.start = index->regions.items->range.start;
        index->span.end = index->regions.items[index->regions.count - 1].range.end;
    }
}

static const chunk_region *region_at(const block_index *index, uintptr_t address) {
    if (address - index->span.start >= index->span.end - index->span.start) {
        return NULL;
    }
    const chunk_region *region =
        &index->regions.items[SCRATCH_COUNT_UP_TO(index->regions, address) - 1];
    return address < region->range.end ? region : NULL;
}

const malloc_chunk *block_index_find(const block_index *index, uintptr_t address) {
    const chunk_region *region = region_at(index, address);
    if (!region || !region->marks) {
        return region ? (const malloc_chunk *)region->range.start : NULL;
    }
    size_t offset = address - region->range.start;
    const chunk_marks *marks = &region->marks[offset / MARKS_SPAN];
    uint64_t earlier = marks->starts & (2 * bit_at(offset) - 1);
    size_t start = earlier ? offset - offset % MARKS_SPAN +
                                 (size_t)(63 - __builtin_clzll(earlier)) * CHUNK_STEP
                           : marks->covering;
    bool is_in_use = region->marks[start / MARKS_SPAN].in_use & bit_at(start);
    return is_in_use ? (const malloc_chunk *)(region->range.start + start) : NULL;
}

void block_index_mark_free(block_index *index, const malloc_chunk *cached) {
    const chunk_region *region = region_at(index, (uintptr_t)cached);
    size_t offset = (uintptr_t)cached - region->range.start;
    region->marks[offset / MARKS_SPAN].in_use &= ~bit_at(offset);
}

void block_index_visit(const block_index *index,
                       void (*visit)(void *context, const malloc_chunk *in_use), void *context) {
    for (size_t i = 0; i < index->regions.count; i++) {
        const chunk_region *region = &index->regions.items[i];
        if (!region->marks) {
            visit(context, (const malloc_chunk *)region->range.start);
            continue;
        }
        const chunk_marks *marks = region->marks;
        for (uintptr_t at = region->range.start; at < region->range.end; at += MARKS_SPAN) {
            for (uint64_t left = marks++->in_use; left; left &= left - 1) {
                visit(context,
                      (const malloc_chunk *)(at + (size_t)__builtin_ctzll(left) * CHUNK_STEP));
            }
        }
    }
}
