/* C++'s operator new and delete, each forwarded to the same form.
 *
 * The C++ runtime's own forms call malloc and one another, where the block is counted already. So a
 * form counts only when the next one is the allocator's, as with jemalloc.
 *
 * A C program has no next form, yet the C++ plug-ins that it loads are bound to these. Looking into
 * a plug-in would take the loader's lock, so these then do what the standard's defaults do. */
#include <malloc.h>
#include <stdlib.h>

#include "adapters/malloc/interpose.h"

/* No form has more than three arguments, and all are passed in registers, so one type fits all. */
typedef void *new_function(size_t size, size_t second, size_t third);
typedef void delete_function(void *block, size_t second, size_t third);

enum { PLAIN = 0, ALIGNED = 1 };

/* clang-format off */
#define NEW_FORMS(X) \
    X(_Znwm, PLAIN)                               X(_Znam, PLAIN) \
    X(_ZnwmRKSt9nothrow_t, PLAIN)                 X(_ZnamRKSt9nothrow_t, PLAIN) \
    X(_ZnwmSt11align_val_t, ALIGNED)              X(_ZnamSt11align_val_t, ALIGNED) \
    X(_ZnwmSt11align_val_tRKSt9nothrow_t, ALIGNED) X(_ZnamSt11align_val_tRKSt9nothrow_t, ALIGNED)

#define DELETE_FORMS(X) \
    X(_ZdlPv)                               X(_ZdaPv) \
    X(_ZdlPvm)                              X(_ZdaPvm) \
    X(_ZdlPvRKSt9nothrow_t)                 X(_ZdaPvRKSt9nothrow_t) \
    X(_ZdlPvSt11align_val_t)                X(_ZdaPvSt11align_val_t) \
    X(_ZdlPvmSt11align_val_t)               X(_ZdaPvmSt11align_val_t) \
    X(_ZdlPvSt11align_val_tRKSt9nothrow_t)  X(_ZdaPvSt11align_val_tRKSt9nothrow_t)
/* clang-format on */

/* At most one of the two pointers is set. */
typedef struct new_form {
    new_function *counts_itself;
    new_function *needs_counting;
    const char *symbol;
    bool is_aligned;
} new_form;

typedef struct delete_form {
    delete_function *counts_itself;
    delete_function *needs_counting;
    const char *symbol;
} delete_form;

#define DECLARE_NEW(name, kind) static new_form name##_form = {.symbol = #name, .is_aligned = kind};
#define DECLARE_DELETE(name) static delete_form name##_form = {.symbol = #name};
NEW_FORMS(DECLARE_NEW)
DELETE_FORMS(DECLARE_DELETE)

static bool share_a_module(const void *first, const void *second) {
    struct dl_find_object one;
    struct dl_find_object other;
    return _dl_find_object((void *)first, &one) == 0 &&
           _dl_find_object((void *)second, &other) == 0 && one.dlfo_link_map == other.dlfo_link_map;
}

static void find_next_form(void *counts_itself, void *needs_counting, const char *symbol) {
    void *found = dlsym(RTLD_NEXT, symbol);
    *(void **)(share_a_module(found, next_malloc()) ? needs_counting : counts_itself) = found;
}

void find_next_operators(void) {
#define FIND_FORM(name, ...) \
    find_next_form(&name##_form.counts_itself, &name##_form.needs_counting, name##_form.symbol);
    if (dlsym(RTLD_NEXT, _Znwm_form.symbol)) {
        NEW_FORMS(FIND_FORM)
        DELETE_FORMS(FIND_FORM)
    }
    dlsym(RTLD_NEXT, "malloc"); /* a success clears the message that a failure left for dlerror */
}

/* Out of memory: only a C++ runtime can run the new_handler and throw. */
static void *new_from_plugin_runtime(const new_form *form, size_t size, size_t second, size_t third,
                                     const void *caller) {
    Dl_info place = {0};
    dladdr(caller, &place);
    const char *candidates[] = {place.dli_fname, "libstdc++.so.6", "libc++.so.1"};
    for (size_t i = 0; i < sizeof candidates / sizeof *candidates; i++) {
        void *module = candidates[i] ? dlopen(candidates[i], RTLD_LAZY | RTLD_NOLOAD) : NULL;
        new_function *found = module ? (new_function *)dlsym(module, form->symbol) : NULL;
        if (module) {
            dlclose(module);
        }
        if (found && !share_a_module((void *)found, form)) {
            return found(size, second, third);
        }
    }
    return NULL;
}

static void *default_new(const new_form *form, size_t size, size_t second, size_t third,
                         const void *caller) {
    size_t not_empty = size ? size : 1;
    void *block = form->is_aligned ? memalign(second, not_empty) : malloc(not_empty);
    return block ? block : new_from_plugin_runtime(form, size, second, third, caller);
}

static void *counted_new(size_t size, size_t second, size_t third, const new_form *form,
                         const void *caller) {
    set_up_adapter();
    if (!form->needs_counting) {
        return form->counts_itself ? form->counts_itself(size, second, third)
                                   : default_new(form, size, second, third, caller);
    }
    /* Counted afterwards, since the call can throw, or run a handler that allocates. */
    void *block = form->needs_counting(size, second, third);
    if (tenure_sample_due(size)) {
        tenure_record_alloc(malloc_heap, block, size, caller);
    }
    return block;
}

static void counted_delete(void *block, size_t second, size_t third, const delete_form *form) {
    set_up_adapter();
    if (form->needs_counting) {
        tenure_free(malloc_heap, block);
        form->needs_counting(block, second, third);
    } else if (form->counts_itself) {
        form->counts_itself(block, second, third);
    } else {
        free(block);
    }
}

#define DEFINE_NEW(name, kind)                                                                     \
    INTERPOSED new_function name;                                                                  \
    void *name(size_t size, size_t second, size_t third) {                                         \
        return name##_form.counts_itself ? name##_form.counts_itself(size, second, third)          \
                                         : counted_new(size, second, third, &name##_form, CALLER); \
    }

#define DEFINE_DELETE(name)                                     \
    INTERPOSED delete_function name;                            \
    void name(void *block, size_t second, size_t third) {       \
        if (name##_form.counts_itself) {                        \
            name##_form.counts_itself(block, second, third);    \
        } else {                                                \
            counted_delete(block, second, third, &name##_form); \
        }                                                       \
    }

NEW_FORMS(DEFINE_NEW)
DELETE_FORMS(DEFINE_DELETE)
