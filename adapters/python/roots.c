#include "adapters/python/roots.h"

#include <stdio.h>
#include <string.h>

#include "adapters/python/frames.h"
#include "adapters/python/references.h"
#include "holders/clone/scratch.h"
#include "platform/fault_guard.h"

enum { MOST_THREADS = 1 << 16, MOST_FRAMES = 1 << 16 };

typedef struct scope {
    tenure_search *search;
    const char *name;
    const py_object *dict;
} scope;

static void list_scope(void *context, entry_visitor *visit) {
    const py_object *dict = ((scope *)context)->dict;
    if (is_live_object(dict) && note_root_scope(dict)) {
        visit_named_entries(dict, visit, context);
    }
}

static void add_attribute(void *context, const char *name, const py_object *value) {
    const scope *outer = context;
    char whole[3 * LONGEST_PYTHON_NAME];
    if (value->type != python.function_type) { /* most are, and they hold little */
        snprintf(whole, sizeof whole, "%s.%s", outer->name, name);
        tenure_search_root(outer->search, whole, value);
    }
}

static void add_global(void *context, const char *name, const py_object *value) {
    const scope *module = context;
    char whole[2 * LONGEST_PYTHON_NAME];
    snprintf(whole, sizeof whole, "%s.%s", module->name, name);
    tenure_search_root(module->search, whole, value);
    if (value->type->flags & TYPE_IS_TYPE || value->type == python.function_type) {
        note_rooted_definition(value);
    }
    const py_type *class = (const py_type *)value;
    if (value->type->flags & TYPE_IS_TYPE && class->flags & TYPE_IS_ON_HEAP) {
        list_scope(&(scope){module->search, whole, class->dict}, add_attribute);
    }
}

static bool is_module(const py_object *object) {
    const py_type *type = object->type;
    while (type && type != python.module_type) {
        type = type->base;
    }
    return type;
}

static void list_module(tenure_search *search, const char *name, const py_object *module) {
    if (module && is_module(module)) {
        list_scope(&(scope){search, name, untagged(module, python.layout->module_dict)},
                   add_global);
    }
}

static const py_object *main_module;

static void note_if_main(void *unused, const char *name, const py_object *module) {
    (void)unused;
    main_module = strcmp(name, "__main__") == 0 ? module : main_module;
}

static void add_unless_main(void *search, const char *name, const py_object *module) {
    list_module(search, name, module == main_module ? NULL : module);
}

/* An object that several modules have imported goes by its name in the first. The table has each
 * module after those that it imports, but for __main__. */
static void list_globals(void *search) {
    visit_named_entries(python.modules, note_if_main, NULL);
    visit_named_entries(python.modules, add_unless_main, search);
    list_module(search, "__main__", main_module);
}

/* Returns the slot after the last that has one of those names. */
static size_t add_locals(tenure_search *search, const void *frame, size_t names, size_t slot) {
    const py_object *code = code_of(frame);
    char function[LONGEST_PYTHON_NAME];
    char local[LONGEST_PYTHON_NAME];
    char whole[3 * LONGEST_PYTHON_NAME];
    text_of(untagged(code, python.layout->code_name), function, sizeof function);
    const py_object *name = NULL;
    for (size_t i = 0; names && (name = tuple_item(untagged(code, names), i)); i++, slot++) {
        const py_object *value = untagged(frame, python.layout->frame_locals + slot * sizeof value);
        if (is_live_object(value)) {
            snprintf(whole, sizeof whole, "the local %s of %s", text_of(name, local, sizeof local),
                     function);
            tenure_search_root(search, whole, value);
        }
    }
    return slot;
}

/* From the outermost, whose variables last longest. */
static void list_locals(void *search) {
    SCRATCH_LIST(const void *) frames = {0};
    const void *thread = python.first_thread(python.main_interpreter());
    for (int i = 0; thread && i < MOST_THREADS; i++, thread = python.next_thread(thread)) {
        const void *frame = innermost_frame(thread);
        for (int depth = 0; frame && depth < MOST_FRAMES; depth++, frame = calling_frame(frame)) {
            if (code_of(frame)) {
                SCRATCH_APPEND(frames) = frame;
            }
        }
    }
    while (frames.count > 0) {
        const void *frame = frames.items[--frames.count];
        add_locals(search, frame, python.layout->code_cell_names,
                   add_locals(search, frame, python.layout->code_local_names, 0));
    }
}

void list_named_roots(tenure_search *search) {
    survives_call(list_globals, search);
    tenure_search_follow(search);
    survives_call(list_locals, search);
    tenure_search_follow(search);
}
