/* Named references are listed first, since the first path to an object is the one that is kept. */
#include "adapters/python/references.h"

#include <string.h>

#include "holders/clone/scratch.h"
#include "platform/fault_guard.h"

/* No chain of blocks or of base types is followed further, in case it is a circle just now. */
enum { MOST_LINKED_BLOCKS = 1 << 26, MOST_BASES = 64 };

typedef struct object_scan {
    tenure_search *search;
    const py_object *object;
} object_scan;

static address_set root_scopes, rooted_definitions;

void note_rooted_definition(const py_object *definition) {
    address_set_add(&rooted_definitions, (uintptr_t)definition);
}

static void refer(void *search, const char *name, const py_object *value) {
    if (is_live_object(value) && !address_set_has(&rooted_definitions, (uintptr_t)value)) {
        tenure_search_reference(search, name, value);
    }
}

static int refer_unnamed(const py_object *value, void *search) {
    refer(search, NULL, value);
    return 0;
}

bool note_root_scope(const py_object *dict) {
    return address_set_add(&root_scopes, (uintptr_t)dict);
}

static bool is_root_scope(const py_object *dict) {
    return address_set_has(&root_scopes, (uintptr_t)dict);
}

/* Blocks */

static void own(tenure_search *search, python_sample *sample) {
    sample->is_reached = true;
    tenure_search_block(search, sample->block);
}

/* No field points before an object, so a block that seems to have one further in is a buffer too.
 */
static void own_if_buffer(tenure_search *search, uintptr_t address) {
    python_sample *sample = sample_at(address);
    if (sample && (!sample->object || address < (uintptr_t)sample->object)) {
        own(search, sample);
    }
}

/* These two keep a linked list of blocks. Their first link follows the fields of their base. */
static void own_linked_blocks(object_scan *scan, const py_type *type) {
    enum { DEQUE_FIRST = 24, DEQUE_NEXT = 65 * 8, ORDER_NEXT = 16 };
    bool is_deque = strcmp(type->name, "collections.deque") == 0;
    if (!is_deque && strcmp(type->name, "collections.OrderedDict") != 0) {
        return;
    }
    const void *block = FIELD(const void *, scan->object, is_deque ? DEQUE_FIRST : sizeof(py_dict));
    const void *last = FIELD(const void *, scan->object,
                             (is_deque ? DEQUE_FIRST : sizeof(py_dict)) + sizeof block);
    for (int i = 0; block && block != last && i < MOST_LINKED_BLOCKS; i++) {
        own_if_buffer(scan->search, (uintptr_t)block);
        block = FIELD(const void *, block, is_deque ? DEQUE_NEXT : ORDER_NEXT);
    }
}

/* Whatever its type, an object has the addresses of its buffers among its fields. One that the
 * collector ignores, such as code, has no other list of its references either. */
static void scan_fields(object_scan *scan, bool has_traversal) {
    const py_type *type = scan->object->type;
    const uintptr_t *word = (const uintptr_t *)(scan->object + 1);
    const uintptr_t *end = &FIELD(uintptr_t, scan->object, type->basic_size & ~(sizeof *word - 1));
    for (; word < end; word++) {
        own_if_buffer(scan->search, *word);
        if (!has_traversal) {
            refer(scan->search, NULL, (const py_object *)*word);
        }
    }
}

/* Attributes */

void visit_named_entries(const py_object *dict, entry_visitor *visit, void *context) {
    const py_object *key = NULL;
    const py_object *value = NULL;
    char name[LONGEST_PYTHON_NAME];
    bool is_dict = is_live_object(dict) && dict->type->flags & TYPE_IS_DICT;
    for (ptrdiff_t place = 0; is_dict && python.dict_next(dict, &place, &key, &value);) {
        if (is_live_object(key) && *text_of(key, name, sizeof name) && is_live_object(value)) {
            visit(context, name, value);
        }
    }
}

/* Until it needs a dict, an instance has only an array of values, and its class has their names. */
static void refer_to_values(object_scan *scan, const py_object *const *values, size_t capacity) {
    const py_dict_keys *keys =
        FIELD(const py_dict_keys *, scan->object->type, python.layout->type_shared_keys);
    const py_object *const *entries = (const void *)(keys->index + (1U << keys->log_index_size));
    char name[LONGEST_PYTHON_NAME];
    own_if_buffer(scan->search, (uintptr_t)values);
    for (size_t i = 0; i < keys->count && i < capacity; i++) {
        if (values[i]) {
            refer(scan->search, text_of(entries[2 * i], name, sizeof name), values[i]);
        }
    }
}

static void refer_to_managed_attributes(object_scan *scan) {
    enum { VALUES_IN_3_11 = -32, DICT_OR_VALUES = -24 };
    const py_type *type = scan->object->type;
    uintptr_t dict = FIELD(uintptr_t, scan->object, DICT_OR_VALUES);
    uintptr_t values = python.layout->minor_version == 11
                           ? FIELD(uintptr_t, scan->object, VALUES_IN_3_11)
                       : dict & 1 ? dict + 1
                                  : 0;
    const py_inline_values *embedded = &FIELD(py_inline_values, scan->object, type->basic_size);
    if (values) {
        refer_to_values(scan, (const py_object *const *)values, SIZE_MAX);
    } else if (type->flags & TYPE_HAS_INLINE_VALUES && embedded->is_valid) {
        refer_to_values(scan, embedded->items, embedded->capacity);
    } else {
        visit_named_entries((const py_object *)dict, refer, scan->search);
    }
}

static void refer_to_attributes(object_scan *scan) {
    const py_type *type = scan->object->type;
    if (type->flags & TYPE_HAS_MANAGED_DICT) {
        refer_to_managed_attributes(scan);
    } else if (type->dict_offset > 0 &&
               !is_root_scope(untagged(scan->object, (size_t)type->dict_offset))) {
        visit_named_entries(untagged(scan->object, (size_t)type->dict_offset), refer, scan->search);
    }
    for (int i = 0; type && type->base && i < MOST_BASES; i++, type = type->base) {
        for (const py_member *member = type->members; member && member->name; member++) {
            if (member->kind == MEMBER_OBJECT || member->kind == MEMBER_SLOT) {
                refer(scan->search, member->name,
                      FIELD(const py_object *, scan->object, member->offset));
            }
        }
        own_linked_blocks(scan, type);
    }
}

/* The whole */

/* The collector's traversal leaves out the keys that are strings. */
static void refer_to_keys(object_scan *scan) {
    const py_object *key = NULL;
    const py_object *value = NULL;
    bool is_scope = is_root_scope(scan->object);
    for (ptrdiff_t place = 0; python.dict_next(scan->object, &place, &key, &value);) {
        refer(scan->search, NULL, key);
        if (is_scope && is_live_object(value) && value->type == python.function_type) {
            refer(scan->search, NULL, value);
        }
    }
}

static void scan_object(void *context) {
    object_scan *scan = context;
    const py_type *type = scan->object->type;
    bool has_traversal = type->traverse && python.is_collected(scan->object);
    if (type->flags & TYPE_IS_TYPE && !has_traversal) {
        return; /* it is static, and smaller than its own type says */
    }
    refer_to_attributes(scan);
    scan_fields(scan, has_traversal || type->flags & TYPE_IS_STR);
    if (has_traversal && !is_root_scope(scan->object)) {
        type->traverse(scan->object, refer_unnamed, scan->search);
    }
    if (type->flags & TYPE_IS_DICT) {
        refer_to_keys(scan);
    }
}

void list_python_references(void *unused, tenure_search *search, const void *object) {
    (void)unused;
    object_scan scan = {search, object};
    python_sample *sample = sample_at((uintptr_t)object);
    if (sample && sample->object == object) {
        own(search, sample);
    }
    const py_type *type = scan.object->type;
    bool is_plain_data = type->flags & (TYPE_IS_INT | TYPE_IS_BYTES) || type == python.float_type;
    if (!is_plain_data || type->flags & TYPE_IS_COLLECTED) {
        survives_call(scan_object, &scan);
    }
}
