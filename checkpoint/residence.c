#include "checkpoint/residence.h"

#include "base/chance.h"
#include "base/rounding.h"

/* A smaller block is taken to be resident. A smaller mapping is measured as soon as it is seen. */
enum { SMALLEST_MEASURED_OBJECT = 256 * 1024, SMALLEST_DEFERRED = 8 << 20 };

/* A checkpoint may measure for this share of the time since the one before. */
enum { TIME_SHARE = 1000, MIN_TIME_NS = 3 * NS_PER_MS, MAX_TIME_NS = 10 * NS_PER_MS };

/* To find that no cgroup has a limit takes a fifth of a small chunk's system calls. */
enum { CHECKPOINTS_PER_LOOK_FOR_LIMIT = 8 };

typedef struct measurement {
    uint64_t key; /* of the sample */
    double bytes;
} measurement;

void residence_init(residence_tally *tally, arena *memory) {
    *tally = (residence_tally){.map.regions = ARENA_ARRAY(memory, memory_region),
                               .measurements = ARENA_ARRAY(memory, measurement)};
}

static double last_measured(const residence_tally *tally, const sample_copy *live,
                            double otherwise) {
    const measurement *last = live->slot < tally->measurements.count
                                  ? arena_array_at(&tally->measurements, live->slot)
                                  : NULL;
    return last && last->key == live->copy.key
               ? min(last->bytes, (double)round_up(live->copy.details.size, os_page_size()))
               : otherwise;
}

/* Keeps the figure for later, unless it has to wait for its turn. */
static void measure(residence_tally *tally, const sample_copy *live) {
    const sample *each = &live->copy;
    bool is_new = last_measured(tally, live, -1) < 0;
    bool is_in_turn = live->slot >= tally->first_in_turn && os_thread_cpu_ns() < tally->deadline_ns;
    if (!is_in_turn && live->slot >= tally->first_in_turn && live->slot < tally->next_slot) {
        tally->next_slot = live->slot;
    }
    if (!is_in_turn && !(is_new && each->details.kind != SAMPLE_OBJECT &&
                         each->details.size <= SMALLEST_DEFERRED)) {
        return;
    }
    while (tally->measurements.count <= live->slot) {
        if (!arena_array_append(&tally->measurements, &(measurement){0})) {
            return;
        }
    }
    *(measurement *)arena_array_at(&tally->measurements, live->slot) = (measurement){
        each->key,
        memory_map_resident_bytes(
            &tally->map, (address_range){each->address, each->address + each->details.size})};
}

static bool is_allocators(const memory_region *region) {
    return region && (region->kind == REGION_BREAK || region->kind == REGION_ARENA);
}

static bool is_shared(const residence_tally *tally, const sample *live) {
    const memory_region *region = memory_map_find(&tally->map, live->address);
    return region && region->kind == REGION_SHARED;
}

/* Mappings and stacks */

static void add_mapping(residence_tally *tally, const sample_copy *live) {
    const sample *each = &live->copy;
    bool is_stack = each->details.kind == SAMPLE_THREAD_STACK;
    residence_sums *sums = &tally->sums;
    *(is_stack                ? &sums->stacks
      : view_backs_heap(each) ? &sums->backing
                              : &sums->mappings[is_shared(tally, each)]) +=
        last_measured(tally, live, 0) / each->details.odds.probability;
    memory_region *region = memory_map_find(&tally->map, each->address);
    if (region && region->kind == REGION_ARENA) {
        region->kind = REGION_PRIVATE; /* glibc's own mappings are never seen */
    }
}

static void measure_samples(residence_tally *tally, sample_view *view) {
    for (sample_batch batch = {0}; view_next_samples(view, &batch);) {
        for (const sample_copy *each = batch.samples; each < batch.samples + batch.count; each++) {
            bool is_object = each->copy.details.kind == SAMPLE_OBJECT;
            if (!is_object || each->copy.details.size >= SMALLEST_MEASURED_OBJECT) {
                measure(tally, each);
            }
            if (!is_object) {
                add_mapping(tally, each);
            }
        }
    }
}

static void add_regions(residence_tally *tally) {
    for (size_t i = 0; i < tally->map.regions.count; i++) {
        const memory_region *region = arena_array_at(&tally->map.regions, i);
        if (is_allocators(region) || region->kind == REGION_MAIN_STACK) {
            *(is_allocators(region) ? &tally->sums.arenas : &tally->sums.stacks) +=
                memory_map_resident_bytes(&tally->map, region->range);
        }
    }
}

/* mincore also counts pages that were only read, and shared ones that only others have touched. */
static void find_scales(residence_sums *sums, const process_memory *memory) {
    double room[] = {(double)memory->anonymous_bytes - sums->arenas - sums->backing - sums->stacks,
                     (double)memory->shared_bytes};
    for (int kind = 0; kind < 2; kind++) {
        bool is_over = memory->anonymous_bytes && sums->mappings[kind] > max(0, room[kind]);
        sums->scales[kind] = is_over ? max(0, room[kind]) / sums->mappings[kind] : 1;
        sums->mappings[kind] *= sums->scales[kind];
    }
}

void residence_begin(residence_tally *tally, sample_view *view, bool sees_whole_process) {
    memory_map_read(&tally->map);
    int64_t now_ns = os_monotonic_ns();
    tally->deadline_ns =
        os_thread_cpu_ns() +
        (int64_t)min(max((double)(now_ns - tally->begun_ns) / TIME_SHARE, MIN_TIME_NS),
                     MAX_TIME_NS);
    tally->begun_ns = now_ns;
    tally->first_in_turn = tally->next_slot == SIZE_MAX ? 0 : tally->next_slot;
    tally->next_slot = SIZE_MAX;
    tally->sums = (residence_sums){0};
    measure_samples(tally, view);
    if (sees_whole_process) {
        add_regions(tally);
    }
    tally->memory = process_own_memory();
    if (tally->group.limit || tally->checkpoints++ % CHECKPOINTS_PER_LOOK_FOR_LIMIT == 0) {
        tally->group = tightest_memory_group();
    }
    find_scales(&tally->sums, &tally->memory);
}

uint64_t resident_bytes_of(const residence_tally *tally, const sample_copy *live) {
    bool is_stack = live->copy.details.kind == SAMPLE_THREAD_STACK;
    return rounded(last_measured(tally, live, 0) *
                   (is_stack ? 1 : tally->sums.scales[is_shared(tally, &live->copy)]));
}

/* Objects, and the whole */

void residence_add_object(residence_tally *tally, const sample_copy *live,
                          bool heap_lies_in_mappings) {
    double size = (double)live->copy.details.size;
    double bytes =
        min(size, last_measured(tally, live, size)) / live->copy.details.odds.probability;
    tally->sums.live += bytes;
    if (!heap_lies_in_mappings &&
        !is_allocators(memory_map_find(&tally->map, live->copy.address))) {
        tally->sums.live_elsewhere += bytes;
    }
}

static uint64_t number_if(bool is_known, double bytes) {
    return is_known ? rounded(max(0, bytes)) : UNKNOWN_NUMBER;
}

residence_record residence_end(const residence_tally *tally, bool sees_whole_process) {
    const process_memory *memory = &tally->memory;
    residence_sums sums = tally->sums;
    double allocator = sums.arenas + sums.backing + sums.live_elsewhere;
    double mappings = sums.mappings[false] + sums.mappings[true];
    double shared_files = max(0, (double)memory->shared_bytes - sums.mappings[true]);
    bool is_counted = !tally->map.lacks_counts;
    bool sees_stacks = os_read_word(tally, &(uintptr_t){0}); /* as tenure_record_thread must */
    group_memory group = tally->group;
    return (residence_record){
        .live_bytes = rounded(sums.live),
        .allocator_bytes =
            number_if(sees_whole_process && tally->map.is_known && is_counted, allocator),
        .mapping_bytes = number_if(is_counted && (sees_whole_process || mappings > 0), mappings),
        .stack_bytes = number_if(
            is_counted && sees_stacks && (sees_whole_process || sums.stacks > 0), sums.stacks),
        .file_bytes = number_if(memory->anonymous_bytes, (double)memory->file_bytes + shared_files),
        .threads = number_if(memory->resident_bytes, process_own_thread_count()),
        .group_limit = number_if(group.limit, (double)group.limit),
        .group_used = number_if(group.limit, (double)group.used),
    };
}
