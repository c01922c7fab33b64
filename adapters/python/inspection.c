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

/* Interpreters can have a GIL each, so only a block's own may read it. */
typedef struct sampled_block {
    const void *start, *interpreter;
    size_t size;
} sampled_block;

static struct {
    atomic_flag is_in_use; /* whoever finds that set goes without */
    sampled_block latest, dicts[SAMPLES_TO_FILL_DICT];
    int looks;
    unsigned turn;
} waiting;

/* A sample can be dropped and its block freed unseen, so no read here is trusted. */
static bool may_read(sampled_block block) {
    return block.start && tenure_maybe_sampled(block.start) && !tenure_is_silenced() &&
           block.interpreter == running_interpreter() && os_is_readable((uintptr_t)block.start);
}

static bool are_smallest_keys(const py_dict_keys *keys) {
    enum { LOG_SLOTS = 3 };
    return keys->references <= 1 &&
           (python.layout->minor_version == 10
                ? FIELD(size_t, keys, sizeof keys->references) == 1 << LOG_SLOTS
                : keys->log_slots == LOG_SLOTS && keys->kind == KEYS_ARE_STRINGS);
}

/* The smallest tables of keys are recycled too. They count as a part of their dict instead. */
static void count_keys_with(sampled_block block) {
    typed_object found = may_read(block) ? object_in_block(block.start, block.size, os_is_readable)
                                         : (typed_object){0};
    const py_dict *dict = (const py_dict *)found.object;
    if (!dict || !(found.type->flags & TYPE_IS_DICT) || !is_alive(&dict->head) ||
        dict->split_values) {
        return;
    }
    const py_dict_keys *keys = READ_ONCE(dict->keys);
    if (os_is_readable((uintptr_t)keys) && are_smallest_keys(keys)) {
        tenure_round_up(python.heap, block.start, block.size + python.layout->smallest_keys_size);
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
    const py_type *type = object_in_block(block.start, block.size, os_is_readable).type;
    bool is_free_float = block.size == python.float_type->basic_size && !is_alive(block.start) &&
                         FIELD(uint64_t, block.start, sizeof(py_object)) != 0;
    return type ? type : is_free_float ? python.float_type : NULL;
}

/* Returns whether there is no more to learn. */
static bool inspect(sampled_block block) {
    if (!may_read(block)) {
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

static bool take_turn(void) {
    return !atomic_flag_test_and_set(&waiting.is_in_use);
}

static void end_turn(void) {
    atomic_flag_clear(&waiting.is_in_use);
}

void await_inspection(const void *block, size_t size) {
    if (take_turn()) {
        waiting.turn = (waiting.turn + 1) % SAMPLES_TO_FILL_DICT;
        count_keys_with(waiting.dicts[waiting.turn]);
        waiting.dicts[waiting.turn].start = NULL;
        waiting.latest = (sampled_block){block, running_interpreter(), size};
        waiting.looks = 0;
        end_turn();
    }
}

bool inspect_latest_sample(void) {
    if (!READ_ONCE(waiting.latest.start) || !take_turn()) {
        return false;
    }
    bool is_own = waiting.latest.interpreter == running_interpreter();
    if (is_own && (inspect(waiting.latest) || ++waiting.looks >= MOST_LOOKS)) {
        waiting.latest.start = NULL;
    }
    bool needs_look = is_own && waiting.latest.start;
    end_turn();
    return needs_look;
}

void inspect_before_free(const void *block) {
    if (block == READ_ONCE(waiting.latest.start) && take_turn()) {
        if (block == waiting.latest.start) {
            inspect(waiting.latest);
            waiting.latest.start = NULL;
        }
        end_turn();
    }
}

void forget_inspections(void) {
    waiting = (__typeof__(waiting)){0};
}

void exclude_inspections(tenure_search *search) {
    tenure_search_exclude(search, &waiting, sizeof waiting);
}
