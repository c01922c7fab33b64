#include "allocators/glibc/mapped_blocks.h"

#include <malloc.h>

#include "holders/clone/written_memory.h"

typedef struct block_scan {
    const block_index *index;
    tenure_search *search;
    SCRATCH_LIST(const malloc_chunk *) found;
    size_t bytes;
    uintptr_t next; /* past the last one */
} block_scan;

/* Since 2.43, the size leaves out the last 16 bytes, and the word before marks huge pages. */
static bool is_mapped_header(const malloc_chunk *header) {
    return header->size_before <= 1 && (header->size_and_flags & CHUNK_FLAGS) == IS_MAPPED &&
           chunk_size(header) > 0 && mapping_end(header) - chunk_end(header) <= CHUNK_HEADER &&
           os_is_readable(mapping_end(header) - sizeof(uintptr_t));
}

static size_t length_of(const malloc_chunk *mapped) {
    return mapping_end(mapped) - (uintptr_t)mapped;
}

static void look_at_pages(void *context, address_range range) {
    block_scan *scan = context;
    for (uintptr_t page = range.start > scan->next ? range.start : scan->next; page < range.end;) {
        const malloc_chunk *header = (const malloc_chunk *)page;
        if (is_mapped_header(header) && !block_index_find(scan->index, page) &&
            !tenure_search_is_excluded(scan->search, header)) {
            SCRATCH_APPEND(scan->found) = header;
            scan->bytes += length_of(header);
            page = scan->next = mapping_end(header);
        } else {
            page += os_page_size();
        }
    }
}

/* Now and then other memory looks like a header. One such is known by the bytes that are over. */
static void drop_decoy(block_scan *scan, unsigned surplus_bytes) {
    size_t suspects = 0;
    size_t place = 0;
    for (size_t i = 0; i < scan->found.count; i++) {
        if ((unsigned)length_of(scan->found.items[i]) == surplus_bytes) {
            suspects++;
            place = i;
        }
    }
    if (suspects == 1) {
        scan->bytes -= length_of(scan->found.items[place]);
        scan->found.items[place] = scan->found.items[--scan->found.count];
    }
}

void add_mapped_blocks(block_index *index, tenure_search *search) {
    written_memory memory;
    block_scan scan = {.index = index, .search = search};
    if (written_memory_read(&memory)) {
        written_memory_visit(&memory, (address_range){0, UINTPTR_MAX}, look_at_pages, &scan);
    }
    if (scan.found.count == 0) {
        return;
    }
#pragma GCC diagnostic ignored "-Wdeprecated-declarations" /* mallinfo2 came with glibc 2.33 */
    struct mallinfo totals = mallinfo();
    if (totals.hblks == (int)scan.found.count - 1) {
        drop_decoy(&scan, (unsigned)scan.bytes - (unsigned)totals.hblkhd);
    }
    if (totals.hblks != (int)scan.found.count || totals.hblkhd != (int)scan.bytes) {
        return;
    }
    for (size_t i = 0; i < scan.found.count; i++) {
        const malloc_chunk *mapped = scan.found.items[i];
        block_index_add_mapped(index, mapped);
        tenure_search_exclude(search, mapped, length_of(mapped));
    }
    block_index_sort(index);
}
