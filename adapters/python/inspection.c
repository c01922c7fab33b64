/* An object that dies may go to a free list, and other code then takes it past the hooks. A leak
 * that draws on that list would be blamed on whichever line refills it. free_lists.c keeps lists,
 * tuples and dicts off theirs, and this file deals with the rest. */
#include "adapters/python/inspection.h"

#include <stdatomic.h>
#include <stdio.h>

#include "platform/os.h"

/* A collection can run between an allocation and the writing of its header. */
enum { MOST_LOOKS = 3 };

/* By so many samples later, a dict has usually been filled. */
enum { SAMPLES_TO_FILL_DICT = 64 };

typedef struct sampled_block {
    const void *start;
    size_t size;
} sampled_block;

static struct {
    const void *_Atomic latest;
    size_t latest_size;
    int looks;
    sampled_block dicts[SAMPLES_TO_FILL_DICT];
    unsigned turn;
} waiting;

/* A sample can be dropped and its block freed unseen, so no read here is trusted. */
static bool may_read(const void *block) {
    return block && tenure_maybe_sampled(block) && !tenure_is_silenced() &&
           os_is_readable((uintptr_t)block);
}

static bool are_smallest_keys(const py_dict_keys *keys) {
    enum { LOG_SLOTS = 3 };
    return keys->references <= 1 &&
           (python.layout->minor_version == 10
                ? FIELD(size_t, keys, sizeof keys->references) == 1 << LOG_SLOTS
                : keys->log_slots == LOG_SLOTS && keys->kind == KEYS_ARE_STRINGS);
}

/* The smallest tables of keys are recycled too. They count as a part of their dict instead. */
static void count_keys_with(sampled_block dict) {
    const py_dict *object =
        may_read(dict.start)
            ? (const py_dict *)object_in_block(dict.start, dict.size, os_is_readable)
            : NULL;
    if (object && object->head.type->flags & TYPE_IS_DICT && is_alive(&object->head) &&
        !object->split_values && os_is_readable((uintptr_t)object->keys) &&
        are_smallest_keys(object->keys)) {
        tenure_round_up(python.heap, dict.start, dict.size + python.layout->smallest_keys_size);
    }
}

static void disown_if_recycled(const void *block, const py_type *type) {
    if (keeps_free_list(type)) {
        char text[64];
        snprintf(text, sizeof text, "[%s from a free list]", type->name);
        tenure_set_site(python.heap, block, text);
    }
}

/* Before 3.14, a float on its free list has no references, and a link in place of its type. */
static const py_type *type_of(sampled_block block) {
    const py_object *object = object_in_block(block.start, block.size, os_is_readable);
    bool is_free_float = block.size == python.float_type->basic_size && !is_alive(block.start) &&
                         FIELD(uint64_t, block.start, sizeof *object) != 0;
    return object ? object->type : is_free_float ? python.float_type : NULL;
}

/* Returns whether there is no more to learn. */
static bool inspect(sampled_block block) {
    if (!may_read(block.start)) {
        return true;
    }
    if (block.size == python.layout->smallest_keys_size && are_smallest_keys(block.start)) {
        tenure_record_free(python.heap, block.start);
        return true;
    }
    const py_type *type = type_of(block);
    if (type) {
        disown_if_recycled(block.start, type);
        tenure_set_type(python.heap, block.start, type->name);
    }
    if (type && type->flags & TYPE_IS_DICT) {
        waiting.dicts[waiting.turn] = block;
    }
    return type;
}

void await_inspection(const void *block, size_t size) {
    unsigned turn = waiting.turn = (waiting.turn + 1) % SAMPLES_TO_FILL_DICT;
    count_keys_with(waiting.dicts[turn]);
    waiting.dicts[turn].start = NULL;
    waiting.latest_size = size;
    waiting.looks = 0;
    waiting.latest = block;
}

bool inspect_latest_sample(void) {
    if (inspect((sampled_block){waiting.latest, waiting.latest_size}) ||
        ++waiting.looks >= MOST_LOOKS) {
        waiting.latest = NULL;
    }
    return waiting.latest;
}

void inspect_before_free(const void *block) {
    if (block == waiting.latest) {
        waiting.latest = NULL;
        inspect((sampled_block){block, waiting.latest_size});
    }
}

void exclude_inspections(tenure_search *search) {
    tenure_search_exclude(search, &waiting, sizeof waiting);
}
