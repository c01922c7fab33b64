#include "probes/memory_map.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "allocators/arena_shape.h"
#include "base/chance.h"
#include "base/rounding.h"
#include "platform/os.h"
#include "platform/process.h"
#include "platform/text_file.h"

enum {
    EXACT_BYTES = 512 << 20,
    ALWAYS_EXACT = 8 << 20,
    PROBE_SIZE = 64 << 10, /* whole pages of any size */
    MAX_STEPS = 128,
    MAX_REFINEMENTS = 8,
};

/* Reading the list */

static bool kind_by_name(const char *name, region_kind *kind) {
    static const struct {
        const char *prefix;
        region_kind kind;
    } names[] = {{"[heap]", REGION_BREAK},
                 {"[stack]", REGION_MAIN_STACK},
                 {"[anon:", REGION_PRIVATE},
                 {"[anon_shmem:", REGION_SHARED},
                 {"/dev/zero", REGION_SHARED}};
    *kind = REGION_PRIVATE;
    for (size_t i = 0; name && i < sizeof names / sizeof *names; i++) {
        if (after_prefix(name, names[i].prefix)) {
            *kind = names[i].kind;
            return true;
        }
    }
    return !name;
}

static void take_line(void *context, const char *line) {
    memory_map *map = context;
    char *rest = NULL;
    memory_region region = {.range.start = strtoull(line, &rest, 16)};
    region.range.end = *rest == '-' ? strtoull(rest + 1, &rest, 16) : 0;
    memory_region *last =
        map->regions.count ? arena_array_at(&map->regions, map->regions.count - 1) : NULL;
    if (region.range.end <= region.range.start || (last && region.range.start < last->range.end) ||
        !kind_by_name(strpbrk(rest, "/["), &region.kind)) {
        return;
    }
    if (!after_prefix(rest, " ---")) {
        bool is_full_heap = region.kind == REGION_PRIVATE &&
                            could_be_arena_heap(region.range.start, region.range.end);
        region.kind = is_full_heap ? REGION_ARENA : region.kind;
        map->is_known &= arena_array_append(&map->regions, &region);
    } else if (last && last->kind == REGION_PRIVATE && last->range.end == region.range.start &&
               could_be_arena_heap(last->range.start, region.range.end)) {
        last->kind = REGION_ARENA;
    }
}

void memory_map_read(memory_map *map) {
    *map = (memory_map){map->regions, true, false, EXACT_BYTES};
    map->regions.count = 0;
    if (read_lines("/proc/thread-self/maps", take_line, map) != 0 || !map->is_known ||
        map->regions.count == 0) {
        map->is_known = false;
        map->regions.count = 0;
        arena_array_append(&map->regions, &(memory_region){{0, UINTPTR_MAX}, REGION_PRIVATE});
    }
}

static size_t first_region_from(const memory_map *map, uintptr_t address) {
    const memory_region *regions = map->regions.items;
    size_t count = count_up_to(regions, map->regions.count, sizeof *regions, address);
    return count > 0 && address < regions[count - 1].range.end ? count - 1 : count;
}

memory_region *memory_map_find(const memory_map *map, uintptr_t address) {
    size_t place = first_region_from(map, address);
    memory_region *region =
        place < map->regions.count ? arena_array_at(&map->regions, place) : NULL;
    return region && region->range.start <= address ? region : NULL;
}

/* Counting pages */

static double count_exactly(memory_map *map, uintptr_t start, size_t size) {
    enum { BATCH_PAGES = 4096 };
    size_t batch = BATCH_PAGES * os_page_size();
    size_t pages = 0;
    for (size_t done = 0; done < size; done += batch) {
        uint64_t flags[BATCH_PAGES / sizeof(uint64_t)];
        size_t length = size - done < batch ? size - done : batch;
        size_t words = units_for(length / os_page_size(), sizeof *flags);
        flags[words - 1] = 0;
        int error = process_own_resident_pages(start + done, length, (uint8_t *)flags);
        if (error && error != -ENOMEM) {
            map->lacks_counts = true;
            return (double)size;
        }
        for (size_t i = 0; !error && i < words; i++) {
            const uint64_t ones = 0x0101010101010101; /* to sum bytes by a multiplication */
            pages += (flags[i] & ones) * ones >> 56;
        }
    }
    return (double)pages * (double)os_page_size();
}

static double density_at(memory_map *map, uintptr_t start) {
    return count_exactly(map, start, PROBE_SIZE) / PROBE_SIZE;
}

/* Each step's first pages serve only to find edges. An estimate from them would alias with any
 * layout in powers of two. */
static double count(memory_map *map, uintptr_t start, size_t size, unsigned *refinements_left) {
    if (size <= ALWAYS_EXACT || size <= map->exact_bytes_left) {
        map->exact_bytes_left -= size <= ALWAYS_EXACT ? 0 : size;
        return count_exactly(map, start, size);
    }
    size_t step = round_up(size / MAX_STEPS, ALWAYS_EXACT);
    double bytes = 0;
    for (uintptr_t at = start; at < start + size; at += step) {
        size_t length = start + size - at < step ? start + size - at : step;
        if (length <= PROBE_SIZE) {
            return bytes + count_exactly(map, at, length);
        }
        size_t offset = random_next(&(uint64_t){at}) % ((length - PROBE_SIZE) / os_page_size()) *
                        os_page_size();
        bool has_edge =
            *refinements_left > 0 &&
            (density_at(map, at) > 0) != (density_at(map, at + length - PROBE_SIZE) > 0);
        *refinements_left -= has_edge;
        bytes += has_edge ? count(map, at, length, refinements_left)
                          : density_at(map, at + offset) * (double)length;
    }
    return bytes;
}

double memory_map_resident_bytes(memory_map *map, address_range range) {
    range = (address_range){range.start - range.start % os_page_size(),
                            round_up(range.end, os_page_size())};
    double bytes = 0;
    for (size_t i = first_region_from(map, range.start); i < map->regions.count; i++) {
        address_range part = ((const memory_region *)arena_array_at(&map->regions, i))->range;
        part.start = part.start > range.start ? part.start : range.start;
        part.end = part.end < range.end ? part.end : range.end;
        if (part.start >= part.end) {
            break;
        }
        bytes += count(map, part.start, part.end - part.start, &(unsigned){MAX_REFINEMENTS});
    }
    return bytes;
}
