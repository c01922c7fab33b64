#include "adapters/python/image.h"

#include "holders/clone/written_memory.h"
#include "platform/arch.h"

static written_memory memory;
static SCRATCH_LIST(python_sample) samples;
static address_set sampled_pages; /* by page_key, to spare most addresses a search of the list */

/* Every object's count has been written to, so no other memory matters. */
static bool is_written(uintptr_t address) {
    static address_range latest[2]; /* an object's, and its type's */
    if (range_contains(latest[0], address) || range_contains(latest[1], address)) {
        return true;
    }
    size_t count = SCRATCH_COUNT_UP_TO(memory, address);
    if (count == 0 || !range_contains(memory.items[count - 1].range, address)) {
        return false;
    }
    latest[1] = latest[0];
    latest[0] = memory.items[count - 1].range;
    return true;
}

bool is_live_object(const void *address) {
    static const py_type *known_types[256]; /* most objects are of a few, which are checked once */
    const py_object *object = address;
    if ((uintptr_t)address % sizeof(uintptr_t) != 0 || !is_written((uintptr_t)address) ||
        !is_written((uintptr_t)&object->type) || !is_alive(object)) {
        return false;
    }
    const py_type **known = &known_types[(uintptr_t)object->type / 16 % 256];
    if (*known && *known == object->type && object->references >> 32 == 0) {
        return true;
    }
    bool is_object = has_object_header(address, is_written);
    *known = is_object ? object->type : *known;
    return is_object;
}

static uintptr_t page_key(uintptr_t address) {
    return address / ARCH_MIN_PAGE_SIZE * sizeof address;
}

/* A block that is being resized waits at an odd address, and still has its old size. */
static void add_sample(void *unused, const void *block, size_t size) {
    (void)unused;
    uintptr_t start = (uintptr_t)block & ~(uintptr_t)1;
    size = start == (uintptr_t)block ? size : 1;
    SCRATCH_APPEND(samples) = (python_sample){
        start, start + size, block, .object = object_in_block(block, size, is_written).object};
    for (uintptr_t key = page_key(start); key <= page_key(start + size); key += sizeof key) {
        address_set_add(&sampled_pages, key);
    }
}

bool read_image(tenure_search *search) {
    if (!written_memory_read(&memory)) {
        return false;
    }
    tenure_search_samples(search, add_sample, NULL);
    SCRATCH_SORT(samples, starts_before);
    return true;
}

python_sample *sample_at(uintptr_t address) {
    size_t count = address_set_has(&sampled_pages, page_key(address))
                       ? SCRATCH_COUNT_UP_TO(samples, address)
                       : 0;
    return count > 0 && address < samples.items[count - 1].end ? &samples.items[count - 1] : NULL;
}

bool has_unreached_samples(void) {
    for (size_t i = 0; i < samples.count; i++) {
        if (samples.items[i].object && !samples.items[i].is_reached) {
            return true;
        }
    }
    return false;
}

void refer_to_sampled_objects(tenure_search *search) {
    for (size_t i = 0; i < samples.count; i++) {
        const py_object *object = samples.items[i].object;
        tenure_search_reference(search, NULL, is_live_object(object) ? object : NULL);
    }
}
