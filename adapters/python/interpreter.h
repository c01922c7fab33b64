/* The CPython that is in this process: its functions, its types and its layout. */
#pragma once

#include <tenure_host.h>

#include "adapters/python/layouts.h"

typedef struct python_interpreter {
    const python_layout *layout;
    tenure_heap *heap;

    void (*get_allocator)(py_domain domain, py_allocator *allocator);
    void (*set_allocator)(py_domain domain, py_allocator *allocator);
    const char *(*allocator_name)(void);
    int (*is_initialized)(void);
    int (*is_finalizing)(void);
    const void *(*main_interpreter)(void);
    const void *(*own_thread)(void);
    const void *(*running_thread)(void);
    const void *(*interpreter_of)(const void *thread);
    const void *(*first_thread)(const void *interpreter);
    const void *(*next_thread)(const void *thread);
    const py_object *(*module_table)(void);
    int (*is_collected)(const py_object *object);
    int (*dict_next)(const py_object *dict, ptrdiff_t *place, const py_object **key,
                     const py_object **value);
    py_type *type_type, *code_type, *module_type, *function_type, *list_type, *tuple_type,
        *dict_type, *float_type;

    /* sys.modules, which only a thread that runs Python can ask for. NULL until one has. */
    const py_object *_Atomic modules;
} python_interpreter;

extern __attribute__((visibility("hidden"))) python_interpreter python;

/* Fills in all but the heap and the modules. Returns NULL, or why this Python cannot be read. */
const char *find_interpreter(void);

/* Call these with a GIL held. */
const void *running_interpreter(void);
void note_module_table(void);
