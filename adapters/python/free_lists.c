/* Python recycles only objects of exactly these types. So an object that has died is given a copy
 * of its type, and its own destructor then frees it. The copy has that destructor in its slot,
 * which is how Python knows to put off the deep levels of a nested container, rather than overflow
 * the stack.
 */
#include "adapters/python/free_lists.h"

#include <stdatomic.h>

#include "adapters/python/objects.h"

typedef struct bypass {
    py_type *original;
    py_type copy;
    uintptr_t newer_fields[4];
} bypass;

static bypass lists, tuples, dicts;
static void (*_Atomic awaits_finalization)(void);

static inline void destroy(bypass *self, py_object *object, void (*hook)(py_object *)) {
    if (object->type == self->original) {
        object->type = &self->copy;
    } else if (object->type->dealloc == hook) { /* an extension's subtype has inherited it */
        object->type->dealloc = self->copy.dealloc;
    }
    self->copy.dealloc(object);
}

static void destroy_list(py_object *list) {
    if (__builtin_expect(python.is_finalizing(), 0)) {
        void (*call)(void) = atomic_exchange(&awaits_finalization, NULL);
        if (call) {
            call();
        }
    }
    destroy(&lists, list, destroy_list);
}

/* The empty tuple is never freed. */
static void destroy_tuple(py_object *tuple) {
    if (FIELD(size_t, tuple, sizeof *tuple) == 0) {
        tuples.copy.dealloc(tuple);
    } else {
        destroy(&tuples, tuple, destroy_tuple);
    }
}

/* A watcher is shown the dict, and may even revive it. */
static void destroy_dict(py_object *dict) {
    if (((const py_dict *)dict)->tag & python.layout->dict_watchers) {
        dicts.original->dealloc = dicts.copy.dealloc;
        dicts.copy.dealloc(dict);
        dicts.original->dealloc = destroy_dict;
    } else {
        destroy(&dicts, dict, destroy_dict);
    }
}

static void replace_destructor(bypass *self, py_type *type, void (*hook)(py_object *)) {
    if (type->dealloc != hook) {
        self->original = type;
        self->copy = *type;
        __atomic_store_n(&type->dealloc, hook, __ATOMIC_RELEASE);
    }
}

void bypass_free_lists(void (*at_finalization)(void)) {
    awaits_finalization = at_finalization;
    replace_destructor(&lists, python.list_type, destroy_list);
    replace_destructor(&tuples, python.tuple_type, destroy_tuple);
    replace_destructor(&dicts, python.dict_type, destroy_dict);
}

static void restore_destructor(const bypass *self, void (*hook)(py_object *)) {
    if (self->original && self->original->dealloc == hook) {
        self->original->dealloc = self->copy.dealloc;
    }
}

void restore_free_lists(void) {
    awaits_finalization = NULL;
    restore_destructor(&lists, destroy_list);
    restore_destructor(&tuples, destroy_tuple);
    restore_destructor(&dicts, destroy_dict);
}
