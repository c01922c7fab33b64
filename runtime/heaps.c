#include "runtime/heaps.h"

#include <string.h>

#include "runtime/recorder.h"

/* Heaps outlive recordings, so a handle never dangles. An entry is complete before it is counted.
 */
static tenure_heap heaps[MAX_HEAPS];
static _Atomic uint16_t heap_count;

const char *heap_name(uint16_t heap_id) {
    return heap_id < heap_count ? heaps[heap_id].name : NULL;
}

static tenure_heap *find_or_add(const char *name, size_t length) {
    uint16_t id = 0;
    while (id < heap_count && strcmp(heaps[id].name, name) != 0) {
        id++;
    }
    if (id == MAX_HEAPS) {
        return NULL;
    }
    if (id == heap_count) {
        heaps[id].id = id;
        memcpy(heaps[id].name, name, length + 1);
        heap_count++;
    }
    return &heaps[id];
}

tenure_heap *tenure_heap_open(const char *name, const tenure_heap_options *options) {
    size_t length = name ? strlen(name) : 0;
    if (length == 0 || length >= sizeof heaps->name ||
        (options && !settings_understands(options, options->struct_size, sizeof *options)) ||
        !sampler_lock(&recorder.sampler)) {
        return NULL;
    }
    tenure_heap *heap = find_or_add(name, length);
    sampler_unlock(&recorder.sampler);
    return heap;
}
