#include "adapters/python/interpreter.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

python_interpreter python;

static bool find_symbols(void) {
    const struct {
        void *place;
        const char *name, *older_name;
    } symbols[] = {
        {&python.get_allocator, "PyMem_GetAllocator", NULL},
        {&python.set_allocator, "PyMem_SetAllocator", NULL},
        {&python.allocator_name, "_PyMem_GetCurrentAllocatorName", NULL},
        {&python.is_initialized, "Py_IsInitialized", NULL},
        {&python.is_finalizing, "Py_IsFinalizing", "_Py_IsFinalizing"},
        {&python.main_interpreter, "PyInterpreterState_Main", NULL},
        {&python.own_thread, "PyGILState_GetThisThreadState", NULL},
        {&python.running_thread, "PyThreadState_GetUnchecked", "_PyThreadState_UncheckedGet"},
        {&python.interpreter_of, "PyThreadState_GetInterpreter", NULL},
        {&python.first_thread, "PyInterpreterState_ThreadHead", NULL},
        {&python.next_thread, "PyThreadState_Next", NULL},
        {&python.module_table, "PyImport_GetModuleDict", NULL},
        {&python.is_collected, "PyObject_IS_GC", NULL},
        {&python.dict_next, "PyDict_Next", NULL},
        {&python.type_type, "PyType_Type", NULL},
        {&python.code_type, "PyCode_Type", NULL},
        {&python.module_type, "PyModule_Type", NULL},
        {&python.function_type, "PyFunction_Type", NULL},
        {&python.list_type, "PyList_Type", NULL},
        {&python.tuple_type, "PyTuple_Type", NULL},
        {&python.float_type, "PyFloat_Type", NULL},
        {&python.dict_type, "PyDict_Type", NULL},
    };
    for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++) {
        bool is_older = symbols[i].older_name && python.layout->minor_version < 13;
        void *found = dlsym(RTLD_DEFAULT, is_older ? symbols[i].older_name : symbols[i].name);
        if (!found) {
            return false;
        }
        memcpy(symbols[i].place, &found, sizeof found);
    }
    return true;
}

/* The hooks go on calling it, so a host's dlclose must not take it away. */
static void keep_loaded(const void *function) {
    Dl_info module;
    if (dladdr(function, &module) && strstr(module.dli_fname, ".so")) {
        dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    }
}

static const char *unsupported(const char *version) {
    static char cause[96];
    snprintf(cause, sizeof cause, "this is Python %.*s, and tenure reads " SUPPORTED_PYTHONS,
             (int)strcspn(version, " "), version);
    return cause;
}

static const char *check_interpreter(void) {
    const char *(*get_version)(void) = dlsym(RTLD_DEFAULT, "Py_GetVersion");
    if (!get_version) {
        return "its library was loaded without RTLD_GLOBAL";
    }
    const char *version = get_version();
    char *rest = NULL;
    int major = (int)strtol(version, &rest, 10);
    python.layout = layout_of_python(major, (int)strtol(rest + 1, &rest, 10));
    bool is_before_release =
        memchr(version, 'a', strcspn(version, " ")) || memchr(version, 'b', strcspn(version, " "));
    if (!python.layout || is_before_release) {
        return unsupported(version);
    }
    if (strstr(version, "free-threading")) {
        return "this is a free-threaded build";
    }
    if (!find_symbols()) {
        return "this build does not export the functions that tenure needs";
    }
    if (python.code_type->basic_size != python.layout->code_size) {
        return "this build lays its objects out in a way that tenure does not know";
    }
    keep_loaded(python.get_allocator);
    return NULL;
}

const char *find_interpreter(void) {
    const char *obstacle = check_interpreter();
    dlerror(); /* so that the host does not find a failure of ours */
    return obstacle;
}

const void *running_interpreter(void) {
    const void *thread = python.running_thread();
    return thread ? python.interpreter_of(thread) : NULL;
}

/* Asking before the table exists, or for another interpreter's, can be fatal. */
void note_module_table(void) {
    if (python.is_initialized() && running_interpreter() == python.main_interpreter()) {
        python.modules = python.module_table();
    }
}
