/* Python lists references only as far as its collector needs them, so a sample that is not reached
 * may still be held. It is called lost only if no word in all of memory points into it. */
#include "adapters/python/tracer.h"

#include "adapters/python/allocator.h"
#include "adapters/python/inspection.h"
#include "adapters/python/references.h"
#include "adapters/python/roots.h"

static enum { SEEKING_OBJECTS, SEEKING_ANY_MENTION, PLACING_SAMPLES } stage;

static const void *find_object(void *unused, const void *address, bool *is_doubtful) {
    (void)unused;
    const python_sample *sample = stage == SEEKING_OBJECTS ? NULL : sample_at((uintptr_t)address);
    const py_object *object = sample                         ? sample->object
                              : stage == SEEKING_ANY_MENTION ? NULL
                                                             : address;
    if (!object || !is_live_object(object)) {
        return NULL;
    }
    /* The collector's lists point before an object, and malloc's stale links anywhere in its data.
     * Neither holds it. */
    *is_doubtful = stage == SEEKING_ANY_MENTION;
    size_t offset = (uintptr_t)address - (uintptr_t)object;
    return !*is_doubtful || offset < object->type->basic_size ? object : NULL;
}

static void list_roots(void *unused, tenure_search *search) {
    (void)unused;
    refuse_allocations();
    if (!read_image(search)) {
        tenure_search_give_up(search, "/proc does not list the process's mappings");
        return;
    }
    exclude_inspections(search);
    list_named_roots(search);
    if (has_unreached_samples()) {
        tenure_search_process(search, TENURE_ROOTS_GLOBALS | TENURE_ROOTS_THREADS);
    }
    stage = SEEKING_ANY_MENTION;
    if (has_unreached_samples()) {
        tenure_search_process(search, TENURE_ROOTS_MAPPINGS);
    }
    stage = PLACING_SAMPLES;
}

static size_t measure(void *unused, const void *address, const char **name) {
    (void)unused;
    const py_object *object = address;
    const py_type *type = object->type;
    /* A container's size includes its items, which tells it from the like containers that it holds.
     */
    size_t item_size = type->flags & TYPE_IS_DICT                      ? 3 * sizeof object
                       : type->flags & TYPE_IS_LIST                    ? sizeof object
                       : type->flags & (TYPE_IS_TUPLE | TYPE_IS_BYTES) ? type->item_size
                                                                       : 0;
    *name = type->name;
    return pre_header_size(type) + type->basic_size +
           (item_size ? item_size * FIELD(size_t, object, sizeof *object) : 0);
}

/* Only the samples can be lost, so no other object needs listing. */
static void list_objects(void *unused, tenure_search *search) {
    (void)unused;
    refer_to_sampled_objects(search);
}

void set_python_tracer(void) {
    tenure_tracer tracer = TENURE_TRACER_INIT;
    tracer.list_roots = list_roots;
    tracer.list_references = list_python_references;
    tracer.measure = measure;
    tracer.find_object = find_object;
    tracer.list_objects = list_objects;
    tenure_heap_set_tracer(python.heap, &tracer);
}
