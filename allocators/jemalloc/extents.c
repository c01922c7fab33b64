/* jemalloc cannot list its extents. So whatever in its metadata looks like the record of one is a
 * candidate, and jemalloc is asked about each. */
#include "allocators/jemalloc/extents.h"

#include "allocators/jemalloc/layout.h"
#include "holders/clone/written_memory.h"
#include "platform/os.h"

typedef struct metadata_scan {
    extent_list *extents;
    tenure_search *search;
    written_memory memory;
    size_t page_size; /* jemalloc's */
    uint64_t state_bits;
    uintptr_t next; /* past the last metadata block */
} metadata_scan;

/* NULL unless they agree with jemalloc's count: a thread may have been changing them. */
static const uint64_t *checked_free_bits(const extent_record *record, extent_facts facts) {
    const uint64_t *bits = free_bits_of(record);
    size_t count = 0;
    for (size_t first = 0; facts.free_blocks > 0 && first < facts.blocks; first += 64) {
        size_t spare = facts.blocks - first < 64 ? 64 - (facts.blocks - first) : 0;
        count += (size_t)__builtin_popcountll(bits[first / 64] << spare);
    }
    return count > 0 && count == facts.free_blocks ? bits : NULL;
}

static void consider_record(metadata_scan *scan, const extent_record *record) {
    size_t size = record->size - record->size % scan->page_size;
    uintptr_t first_page = record->start - record->start % scan->page_size;
    if (size == 0 || first_page == 0 || (first_page | size) >> ARCH_ADDRESS_BITS ||
        record->start % RECORD_ALIGNMENT != 0) {
        return;
    }
    extent_facts facts = query_extent(first_page);
    if (facts.size != size || query_extent(first_page + size - 1).size != size) {
        return;
    }
    /* The queries still describe the last use of a free extent, or nonsense. */
    bool is_free = (record->start == first_page && (record->bits & scan->state_bits)) ||
                   facts.block_size == 0 || facts.free_blocks >= facts.blocks ||
                   facts.blocks > (first_page + size - record->start) / facts.block_size;
    SCRATCH_APPEND(*scan->extents) = (extent){
        .pages = {first_page, first_page + size},
        .start = is_free ? first_page : record->start,
        .block_size = is_free ? size : facts.block_size,
        .blocks = is_free ? 0 : facts.blocks,
        .free_bits = is_free ? NULL : checked_free_bits(record, facts),
    };
}

static void consider_records(void *scan, address_range range) {
    for (uintptr_t at = range.start; at < range.end; at += RECORD_ALIGNMENT) {
        consider_record(scan, (const extent_record *)at);
    }
}

static bool is_metadata(const metadata_block *block) {
    const extent_record *unused = &block->unused_end;
    return (unused->bits & ARENA_BITS) == ARENA_BITS && block->size % os_page_size() == 0 &&
           unused->size < block->size &&
           unused->start + unused->size == (uintptr_t)block + block->size;
}

static void look_for_metadata(void *context, address_range range) {
    metadata_scan *scan = context;
    for (uintptr_t page = range.start; page < range.end; page += os_page_size()) {
        const metadata_block *block = (const metadata_block *)page;
        if (page >= scan->next && is_metadata(block)) {
            scan->next = page + block->size;
            tenure_search_exclude(scan->search, block, block->size);
            written_memory_visit(&scan->memory, range_at(block, block->size), consider_records,
                                 scan);
        }
    }
}

/* A record that is no longer in use can pass for one that is: it then starts inside an extent, or
 * has the very same pages. Of two such, nothing is believed that would leave a block out. */
static void drop_stale_records(extent_list *extents) {
    size_t kept = 0;
    for (const extent *each = extents->items; each < extents->items + extents->count; each++) {
        extent *last = kept ? &extents->items[kept - 1] : NULL;
        if (!last || each->pages.start >= last->pages.end) {
            extents->items[kept++] = *each;
        } else if (each->pages.start == last->pages.start && each->blocks > 0) {
            bool is_alone = last->blocks == 0;
            *last = is_alone || each->start > last->start ? *each : *last;
            last->free_bits = is_alone ? last->free_bits : NULL;
        }
    }
    extents->count = kept;
}

static void exclude_extents(const extent_list *extents, tenure_search *search) {
    for (size_t i = 0; i < extents->count;) {
        address_range run = extents->items[i++].pages;
        while (i < extents->count && extents->items[i].pages.start == run.end) {
            run.end = extents->items[i++].pages.end;
        }
        tenure_search_exclude(search, (const void *)run.start, run.end - run.start);
    }
}

const char *find_extents(extent_list *extents, const jemalloc_facts *facts, tenure_search *search) {
    metadata_scan scan = {.extents = extents,
                          .search = search,
                          .page_size = facts->page_size,
                          .state_bits = state_bits(facts->is_5_3_or_later)};
    if (!written_memory_read(&scan.memory)) {
        return "/proc does not list the process's mappings";
    }
    written_memory_visit(&scan.memory, (address_range){0, UINTPTR_MAX}, look_for_metadata, &scan);
    SCRATCH_SORT(*extents, starts_before);
    drop_stale_records(extents);
    exclude_extents(extents, search);
    for (size_t i = 0; i < extents->count; i++) {
        if (extents->items[i].blocks > 0) {
            return NULL;
        }
    }
    return "this jemalloc's queries fail, or its metadata is laid out in an unknown way";
}

const extent *extent_at(const extent_list *extents, uintptr_t address) {
    size_t count = address < extents->items[extents->count - 1].pages.end
                       ? SCRATCH_COUNT_UP_TO(*extents, address)
                       : 0;
    return count && address < extents->items[count - 1].pages.end ? &extents->items[count - 1]
                                                                  : NULL;
}
