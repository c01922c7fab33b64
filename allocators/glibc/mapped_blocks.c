#include "allocators/glibc/mapped_blocks.h"

#include <malloc.h>

#include "holders/clone/written_memory.h"
#include "platform/os.h"

typedef struct block_scan {
    const block_index *index;
    SCRATCH_LIST(const malloc_chunk *) found;
    size_t bytes;
    uintptr_t next; /* past the last one */
} block_scan;

static bool is_mapped_header(const malloc_chunk *header) {
    return header->size_before == 0 && header->size_and_flags % os_page_size() == IS_MAPPED &&
           chunk_size(header) > 0 && os_is_readable((uintptr_t)header + chunk_size(header) - 8);
}

static void look_at_pages(void *context, address_range range) {
    block_scan *scan = context;
    for (uintptr_t page = range.start > scan->next ? range.start : scan->next; page < range.end;) {
        const malloc_chunk *header = (const malloc_chunk *)page;
        if (is_mapped_header(header) && !block_index_find(scan->index, page)) {
            SCRATCH_APPEND(scan->found) = header;
            scan->bytes += chunk_size(header);
            page = scan->next = page + chunk_size(header);
        } else {
            page += os_page_size();
        }
    }
}

void add_mapped_blocks(block_index *index, tenure_search *search) {
    written_memory memory;
    block_scan scan = {.index = index};
    if (written_memory_read(&memory)) {
        written_memory_visit(&memory, (address_range){0, UINTPTR_MAX}, look_at_pages, &scan);
    }
    if (scan.found.count == 0) {
        return;
    }
    struct mallinfo2 totals = mallinfo2();
    if (totals.hblks != scan.found.count || totals.hblkhd != scan.bytes) {
        return;
    }
    for (size_t i = 0; i < scan.found.count; i++) {
        block_index_add_mapped(index, scan.found.items[i]);
        tenure_search_exclude(search, scan.found.items[i], chunk_size(scan.found.items[i]));
    }
    block_index_sort(index);
}
