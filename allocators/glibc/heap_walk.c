#include "allocators/glibc/heap_walk.h"

#include "allocators/glibc/arenas.h"
#include "base/rounding.h"
#include "holders/clone/written_memory.h"
#include "platform/os.h"

#define DAMAGED "glibc's heap does not add up: it may be damaged, or laid out in an unknown way"
#define HAS_GAPS "glibc's heap has gaps: the program calls sbrk"

typedef struct heap_walk {
    block_index *index;
    tenure_search *search;
} heap_walk;

/* Returns where it stopped: at `top` or at a fencepost. NULL for a size that cannot be, or a flag
 * of those `forbidden`. Notes the chunks in `region`, unless that is NULL. */
static const malloc_chunk *walk_chunks(address_range range, const malloc_chunk *top,
                                       size_t forbidden, chunk_region *region) {
    const malloc_chunk *each = (const malloc_chunk *)range.start;
    while (each != top && chunk_size(each) >= SMALLEST_CHUNK) {
        size_t size = chunk_size(each);
        if (size % CHUNK_STEP != 0 || (each->size_and_flags & forbidden) ||
            size > range.end - (uintptr_t)each - CHUNK_HEADER) {
            return NULL;
        }
        const malloc_chunk *next = (const malloc_chunk *)chunk_end(each);
        if (region) {
            region_note_chunk(region, each, next->size_and_flags & BEFORE_IS_IN_USE);
        }
        each = next;
    }
    return each;
}

static const malloc_chunk *index_chunks(heap_walk *walk, address_range range,
                                        const malloc_chunk *top) {
    range.start = round_up(range.start, CHUNK_STEP);
    chunk_region *region = block_index_add_region(walk->index, range);
    region->range.end = range.start;
    return walk_chunks(range, top, IS_MAPPED, region);
}

/* On huge pages, or once brk has failed, the main arena is in mappings that nothing lists. Each is
 * a run of chunks from the start of a page to the top chunk, or to fenceposts at the end of one. */

typedef struct segment_scan {
    heap_walk *walk;
    written_memory memory;
    const malloc_chunk *top;
    address_range mapping;
    uintptr_t next; /* past the last segment */
    size_t bytes;
} segment_scan;

/* 0 if no segment starts there. */
static uintptr_t end_of_segment(const segment_scan *scan, const malloc_chunk *first) {
    if (first->size_before != 0 || (first->size_and_flags & CHUNK_FLAGS) != BEFORE_IS_IN_USE) {
        return 0;
    }
    const malloc_chunk *last = walk_chunks((address_range){(uintptr_t)first, scan->mapping.end},
                                           scan->top, IS_MAPPED | IS_IN_OTHER_ARENA, NULL);
    if (!last || last == scan->top) {
        return last ? chunk_end(last) : 0;
    }
    uintptr_t end = round_up((uintptr_t)last + CHUNK_HEADER, os_page_size());
    bool is_fenced = end - (uintptr_t)last <= CHUNK_HEADER + SMALLEST_CHUNK &&
                     chunk_size((const malloc_chunk *)(end - CHUNK_HEADER)) == CHUNK_HEADER;
    return is_fenced ? end : 0;
}

static void look_for_segments(void *context, address_range range) {
    segment_scan *scan = context;
    for (uintptr_t page = range.start; page < range.end; page += os_page_size()) {
        uintptr_t end = page < scan->next ? 0 : end_of_segment(scan, (const malloc_chunk *)page);
        if (end) {
            tenure_search_exclude(scan->walk->search, (const void *)page, end - page);
            index_chunks(scan->walk, (address_range){page, end}, scan->top);
            scan->bytes += end - page;
            scan->next = end;
        }
    }
}

static const char *walk_segments(heap_walk *walk, const arena_body *body) {
    segment_scan scan = {.walk = walk, .top = body->top};
    written_memory_read(&scan.memory);
    for (size_t i = 0; i < scan.memory.count; i++) {
        scan.mapping = scan.memory.items[i].range;
        written_memory_visit(&scan.memory, scan.mapping, look_for_segments, &scan);
    }
    return scan.bytes == body->system_bytes
               ? NULL
               : "glibc's main heap is in pieces, as on huge pages or once brk has failed, and "
                 "they do not add up";
}

static const char *walk_main_arena(heap_walk *walk, const arena_head *arena) {
    const arena_body *body = arena_body_of(arena);
    tenure_search_exclude(walk->search, arena, (uintptr_t)(body + 1) - (uintptr_t)arena);
    if ((arena->flags & IS_NOT_CONTIGUOUS) || body->system_bytes == 0) {
        return walk_segments(walk, body);
    }
    if (!os_is_readable((uintptr_t)body->top)) {
        return DAMAGED;
    }
    address_range heap = {chunk_end(body->top) - body->system_bytes, chunk_end(body->top)};
    if (!os_is_readable(heap.start)) {
        return DAMAGED;
    }
    tenure_search_exclude(walk->search, (const void *)heap.start, body->system_bytes);
    const malloc_chunk *last = index_chunks(walk, heap, body->top);
    return last == body->top ? NULL : last && chunk_size(last) == CHUNK_HEADER ? HAS_GAPS : DAMAGED;
}

/* Whatever its alignment, it is the arena's, and ends where the top chunk does. */
static const heap_header *newest_heap(const arena_head *arena) {
    const malloc_chunk *top = arena_body_of(arena)->top;
    for (uintptr_t alignment = os_page_size(); os_is_readable((uintptr_t)top) && alignment;
         alignment *= 2) {
        const heap_header *heap = (const heap_header *)((uintptr_t)top & -alignment);
        if (os_is_readable((uintptr_t)heap) && heap->arena == arena &&
            (uintptr_t)heap + heap->size == chunk_end(top)) {
            return heap;
        }
    }
    return NULL;
}

static const char *walk_other_arena(heap_walk *walk, const arena_head *arena) {
    const arena_body *body = arena_body_of(arena);
    const heap_header *newest = newest_heap(arena);
    size_t header_size = (uintptr_t)arena % os_page_size();
    size_t total = 0;
    for (const heap_header *heap = newest; heap; heap = heap->older) {
        if (!os_is_readable((uintptr_t)heap) || heap->arena != arena ||
            heap->size < os_page_size() ||
            !os_is_readable((uintptr_t)heap + heap->size - sizeof(uintptr_t)) ||
            (total += heap->size) > body->system_bytes) {
            return DAMAGED;
        }
        tenure_search_exclude(walk->search, heap, heap->size);
        address_range range = {heap->older ? (uintptr_t)heap + header_size : (uintptr_t)(body + 1),
                               (uintptr_t)heap + heap->size};
        const malloc_chunk *last = index_chunks(walk, range, body->top);
        if (heap == newest ? last != body->top : range.end - (uintptr_t)last > SMALLEST_CHUNK) {
            return DAMAGED;
        }
    }
    return total == body->system_bytes ? NULL : DAMAGED;
}

const char *walk_arenas(block_index *index, const arena_head *main_arena, tenure_search *search) {
    heap_walk walk = {index, search};
    const char *fault = walk_main_arena(&walk, main_arena);
    for (const arena_head *each = arena_body_of(main_arena)->next; !fault && each != main_arena;
         each = arena_body_of(each)->next) {
        fault = walk_other_arena(&walk, each);
    }
    block_index_sort(index);
    return fault;
}
