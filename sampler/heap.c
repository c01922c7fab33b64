/* Opening, closing and sweeping heaps. */
#include "sampler/heap.h"

#include <string.h>
#include <tenure_host.h>

#include "options/settings.h"
#include "sampler/state.h"
#include "sampler/sweep.h"

/* Heaps outlive recordings, so a handle never dangles. An entry keeps its name for good. */
static tenure_heap heaps[MAX_HEAPS];
static _Atomic int heap_count;

tenure_heap *heap_with_id(int id) {
    return id >= 0 && id < heap_count ? &heaps[id] : NULL;
}

static bool is_plain(const tenure_heap_options *options) {
    return !options->collected && !options->walk_stack && !options->parent;
}

static tenure_heap *open_heap(const char *name, const tenure_heap_options *options) {
    tenure_heap *closed = NULL;
    for (tenure_heap *each = heaps; each < heaps + heap_count; each++) {
        if (strcmp(each->name, name) == 0) {
            if (each->is_open && is_plain(&each->options) && is_plain(options)) {
                return each;
            }
            closed = closed || each->is_open ? closed : each;
        }
    }
    if (!closed && heap_count == MAX_HEAPS) {
        return NULL;
    }
    tenure_heap *heap = closed ? closed : &heaps[heap_count];
    heap->options = *options;
    heap->tracer = (tenure_tracer){0};
    heap->has_own_policy = heap->has_costly_gaps = false;
    heap->lender = NULL;
    heap->ending = HEAP_IN_USE;
    heap->is_open = true;
    if (!closed) {
        heap->id = (uint16_t)heap_count;
        memcpy(heap->name, name, strlen(name) + 1);
        heap_count++;
    }
    return heap;
}

tenure_heap *tenure_heap_open(const char *name, const tenure_heap_options *options) {
    static const tenure_heap_options plain = TENURE_HEAP_OPTIONS_INIT;
    options = options ? options : &plain;
    if (!name || !*name || strlen(name) >= sizeof heaps->name ||
        !settings_understands(options, options->struct_size, sizeof *options) ||
        options->young_collections > MAX_YOUNG_COLLECTIONS || !sampler_lock()) {
        return NULL;
    }
    tenure_heap *heap = open_heap(name, options);
    sampler_unlock();
    return heap;
}

bool heap_has_samples(const tenure_heap *heap) {
    const sample_table *table = &sampler.table;
    for (size_t slot = 0; slot < table->used_blocks * SAMPLES_PER_BLOCK; slot++) {
        if (*slot_address(table, slot) &&
            table->blocks[slot / SAMPLES_PER_BLOCK].heap_ids[slot % SAMPLES_PER_BLOCK] ==
                heap->id) {
            return true;
        }
    }
    return false;
}

tenure_status heap_close(tenure_heap *heap) {
    if (!is_usable(heap)) {
        return TENURE_BAD_HEAP;
    }
    /* Under the lock, so that no sample is added behind the sweep, nor the entry opened again. */
    bool is_locked = sampler_lock();
    heap->is_open = false;
    heap->used_bytes = heap->committed_bytes = 0;
    sample_table_kill_range(&sampler.table, heap, 0, SIZE_MAX);
    if (is_locked) {
        sampler_unlock();
    }
    return TENURE_OK;
}

void tenure_heap_set_usage(tenure_heap *heap, uint64_t used_bytes, uint64_t committed_bytes) {
    if (is_usable(heap)) {
        heap->used_bytes = used_bytes;
        heap->committed_bytes = committed_bytes;
    }
}

tenure_status tenure_heap_set_tracer(tenure_heap *heap, const tenure_tracer *tracer) {
    if (!is_usable(heap)) {
        return TENURE_BAD_HEAP;
    }
    if (tracer && (!settings_understands(tracer, tracer->struct_size, sizeof *tracer) ||
                   !tracer->list_roots || !tracer->list_references)) {
        return TENURE_BAD_OPTION;
    }
    if (!sampler_lock()) {
        return TENURE_BUSY;
    }
    heap->tracer = tracer ? *tracer : (tenure_tracer){0};
    heap->ending = HEAP_IN_USE;
    sampler_unlock();
    return TENURE_OK;
}

void tenure_heap_set_search_obstacle(tenure_heap *heap, const char *cause) {
    if (is_usable(heap)) {
        heap->search_obstacle = cause;
    }
}

void tenure_heap_note_costly_gaps(tenure_heap *heap) {
    if (is_usable(heap)) {
        heap->has_costly_gaps = true;
    }
}

/* Collections */

static bool is_collected(const tenure_heap *heap) {
    return is_usable(heap) && heap->options.collected;
}

void tenure_collection_begins(tenure_heap *heap) {
    if (is_collected(heap)) {
        collection_begin(&sampler.table, heap);
    }
}

tenure_status tenure_sweep_begin(tenure_heap *heap, bool young_only, unsigned workers) {
    if (!is_collected(heap)) {
        return TENURE_BAD_HEAP;
    }
    sweep_begin(&sampler.table, heap, young_only, workers);
    return TENURE_OK;
}

size_t tenure_sweep_work(tenure_heap *heap, tenure_fate fate, void *context) {
    return is_collected(heap) && fate ? sweep_work(&sampler.table, heap, fate, context) : 0;
}

void tenure_sweep_end(tenure_heap *heap) {
    if (is_collected(heap)) {
        sweep_end(heap);
    }
}

static tenure_status sweep_alone(tenure_heap *heap, bool young_only, tenure_fate fate,
                                 void *context) {
    tenure_status status = tenure_sweep_begin(heap, young_only, 1);
    tenure_sweep_work(heap, fate, context);
    tenure_sweep_end(heap);
    return status;
}

tenure_status tenure_sweep(tenure_heap *heap, tenure_fate fate, void *context) {
    return sweep_alone(heap, false, fate, context);
}

tenure_status tenure_sweep_young(tenure_heap *heap, tenure_fate fate, void *context) {
    return sweep_alone(heap, true, fate, context);
}
