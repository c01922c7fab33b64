#include "allocators/glibc/mapped_blocks.h"

#include <malloc.h>

#include "holders/clone/written_memory.h"
#include "platform/os.h"

typedef struct block_hunt {
    const block_index *index;
    SCRATCH_LIST(const chunk *) found;
    size_t bytes;
    uintptr_t next; /* past the last one */
} block_hunt;

static bool is_mapped_header(const chunk *header) {
    return header->size_before == 0 && header->size_and_flags % os_page_size() == IS_MAPPED &&
           chunk_size(header) > 0 && os_is_readable((uintptr_t)header + chunk_size(header) - 8);
}

static void look_at_pages(void *context, address_range range) {
    block_hunt *hunt = context;
    for (uintptr_t page = range.start > hunt->next ? range.start : hunt->next; page < range.end;) {
        const chunk *header = (const chunk *)page;
        if (is_mapped_header(header) && !block_index_find(hunt->index, page)) {
            SCRATCH_APPEND(hunt->found) = header;
            hunt->bytes += chunk_size(header);
            page = hunt->next = page + chunk_size(header);
        } else {
            page += os_page_size();
        }
    }
}

void add_mapped_blocks(block_index *index, tenure_search *search) {
    written_memory memory;
    block_hunt hunt = {.index = index};
    if (written_memory_read(&memory)) {
        written_memory_visit(&memory, (address_range){0, UINTPTR_MAX}, look_at_pages, &hunt);
    }
    if (hunt.found.count == 0) {
        return;
    }
    struct mallinfo2 totals = mallinfo2();
    if (totals.hblks != hunt.found.count || totals.hblkhd != hunt.bytes) {
        return;
    }
    for (size_t i = 0; i < hunt.found.count; i++) {
        block_index_add_mapped(index, hunt.found.items[i]);
        tenure_search_exclude(search, hunt.found.items[i], chunk_size(hunt.found.items[i]));
    }
    block_index_sort(index);
}
