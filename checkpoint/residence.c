#include "checkpoint/residence.h"

#include "base/chance.h"
#include "base/memory_limit.h"

/* A smaller block is taken to be resident. */
enum { SMALLEST_MEASURED_OBJECT = 256 * 1024 };

void residence_begin(residence_tally *tally) {
    memory_map_read(&tally->map);
    tally->sums = (residence_sums){0};
}

static double resident_bytes_of(residence_tally *tally, const sample *live) {
    return memory_map_resident_bytes(
        &tally->map, (address_range){live->address, live->address + live->details.size});
}

static bool is_allocators(const memory_region *region) {
    return region && (region->kind == REGION_BREAK || region->kind == REGION_ARENA);
}

void residence_add_object(residence_tally *tally, const sample *live, bool heap_lies_in_mappings) {
    double size = (double)live->details.size;
    double bytes =
        size < SMALLEST_MEASURED_OBJECT ? size : least(size, resident_bytes_of(tally, live));
    bytes /= live->details.odds.probability;
    tally->sums.live += bytes;
    if (!heap_lies_in_mappings && !is_allocators(memory_map_find(&tally->map, live->address))) {
        tally->sums.live_elsewhere += bytes;
    }
}

uint64_t residence_add_mapping(residence_tally *tally, const sample *live, bool backs_heap) {
    residence_sums *sums = &tally->sums;
    double bytes = resident_bytes_of(tally, live);
    double weight = bytes / live->details.odds.probability;
    *(live->details.kind == SAMPLE_THREAD_STACK ? &sums->stacks
      : backs_heap                              ? &sums->backing
                                                : &sums->mappings) += weight;
    memory_region *region = memory_map_find(&tally->map, live->address);
    sums->shared += region && region->kind == REGION_SHARED ? weight : 0;
    if (region && region->kind == REGION_ARENA) {
        region->kind = REGION_PRIVATE; /* glibc's own mappings are never seen */
    }
    return rounded(bytes);
}

static uint64_t number_if(bool is_known, double bytes) {
    return is_known ? rounded(most(0, bytes)) : UNKNOWN_NUMBER;
}

residence_record residence_end(residence_tally *tally, const process_memory *memory,
                               bool sees_whole_process) {
    residence_sums sums = tally->sums;
    double allocator = sums.backing + sums.live_elsewhere;
    for (size_t i = 0; i < tally->map.regions.count && sees_whole_process; i++) {
        const memory_region *region = arena_array_at(&tally->map.regions, i);
        if (is_allocators(region) || region->kind == REGION_MAIN_STACK) {
            *(is_allocators(region) ? &allocator : &sums.stacks) +=
                memory_map_resident_bytes(&tally->map, region->range);
        }
    }
    group_memory group = tightest_memory_group();
    double shared_files = most(0, (double)memory->shared_bytes - sums.shared);
    return (residence_record){
        .live_bytes = rounded(sums.live),
        .allocator_bytes = number_if(sees_whole_process && tally->map.is_known, allocator),
        .mapping_bytes = number_if(sees_whole_process || sums.mappings > 0, sums.mappings),
        .stack_bytes = number_if(sees_whole_process || sums.stacks > 0, sums.stacks),
        .file_bytes = number_if(memory->resident_bytes, (double)memory->file_bytes + shared_files),
        .threads = number_if(memory->resident_bytes, process_own_thread_count()),
        .group_limit = number_if(group.limit, (double)group.limit),
        .group_used = number_if(group.limit, (double)group.used),
    };
}

bool is_thread_descriptor(uintptr_t address) {
    return os_word_equals((const uint32_t *)address, (uint32_t)address);
}
