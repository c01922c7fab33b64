/* C++'s operator new and delete, each forwarded to the same form.
 *
 * The C++ runtime's own forms call malloc and one another, where the block is counted already. So a
 * form counts only when the next one is the allocator's, as with jemalloc.
 *
 * A program without a shared C++ runtime has no next form, yet the C++ plug-ins that it loads are
 * bound to these. Looking into a plug-in would take the loader's lock, so these then do what the
 * standard's defaults do: call the program's basic form if it has one, or else malloc. */

#include "adapters/malloc/hooks.h"

/* A size or a block, and up to two more arguments. All are passed in registers, so one type fits
 * every form. */
typedef void *cxx_operator(size_t first, size_t second, size_t third);

typedef struct operator_form {
    cxx_operator *counts_itself; /* at most one of these two is set */
    cxx_operator *needs_counting;
    const char *symbol;
    const struct operator_form *basic; /* the form that its default calls, or itself */
} operator_form;

#define DECLARE_FORM(name, basic_name) \
    INTERPOSED cxx_operator name;      \
    static operator_form name##_form = {.symbol = #name, .basic = &basic_name##_form};
NEW_FORMS(DECLARE_FORM)
DELETE_FORMS(DECLARE_FORM)

/* The one default that cannot pass its arguments on as they are. */
static void *delete_without_size(size_t block, size_t size, size_t alignment) {
    (void)size;
    return _ZdlPvSt11align_val_t(block, alignment, 0);
}

static void find_next_form(operator_form *form) {
    const operator_form *basic = form->basic;
    bool has_next_basic = basic->counts_itself || basic->needs_counting;
    void *found = form == basic || has_next_basic ? look_up_next(form->symbol) : NULL;
    if (found) {
        *(is_in_allocator(found) ? &form->needs_counting : &form->counts_itself) = found;
    } else if (form != basic) {
        cxx_operator *in_force = dlsym(RTLD_DEFAULT, basic->symbol);
        bool has_size_first =
            form == &_ZdlPvmSt11align_val_t_form || form == &_ZdaPvmSt11align_val_t_form;
        if (has_next_basic || !share_a_module(in_force, form)) {
            form->counts_itself = has_size_first ? delete_without_size : in_force;
        }
    }
}

void find_next_operators(void) {
#define FIND_FORM(name, basic_name) find_next_form(&name##_form);
    NEW_FORMS(FIND_FORM)
    DELETE_FORMS(FIND_FORM)
    /* A success clears the message that a failure left for dlerror. */
    (void)dlsym(RTLD_NEXT, "malloc");
}

void *allocators_operator(const char *name) {
#define FORM_ADDRESS(name, basic_name) &name##_form,
    static const operator_form *const forms[] = {NEW_FORMS(FORM_ADDRESS) DELETE_FORMS(FORM_ADDRESS)
                                                     NULL};
    const operator_form *const *each = forms;
    while (*each && strcmp((*each)->symbol, name) != 0) {
        each++;
    }
    return *each ? (*each)->needs_counting : NULL;
}

/* Out of memory: only a C++ runtime can run the new_handler and throw. */
static void *new_from_plugin_runtime(const operator_form *form, size_t size, size_t second,
                                     size_t third, const void *caller) {
    Dl_info place = {0};
    dladdr(caller, &place);
    const char *candidates[] = {place.dli_fname, "libstdc++.so.6", "libc++.so.1"};
    for (size_t i = 0; i < sizeof candidates / sizeof *candidates; i++) {
        void *module = candidates[i] ? dlopen(candidates[i], RTLD_LAZY | RTLD_NOLOAD) : NULL;
        cxx_operator *found = module ? dlsym(module, form->symbol) : NULL;
        if (module) {
            dlclose(module);
        }
        if (found && !share_a_module(found, form)) {
            return found(size, second, third);
        }
    }
    return NULL;
}

static void *default_new(const operator_form *form, size_t size, size_t second, size_t third,
                         const void *caller) {
    size_t not_empty = size ? size : 1;
    void *block = form->basic == &_Znwm_form ? malloc(not_empty) : memalign(second, not_empty);
    return block ? block : new_from_plugin_runtime(form, size, second, third, caller);
}

/* An operator ends in a jump to one of these two, as malloc does to its slow path. */
__attribute__((noinline)) static void *counted_new(size_t size, size_t second, size_t third,
                                                   const operator_form *form) {
    const void *caller = CALLER;
    if (!form->needs_counting) {
        set_up_adapter();
    }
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

static void *counted_delete(size_t block, size_t second, size_t third, const operator_form *form) {
    if (!form->needs_counting) {
        set_up_adapter();
    }
    if (form->needs_counting) {
        tenure_free(malloc_heap, (void *)block);
        return form->needs_counting(block, second, third);
    }
    if (form->counts_itself) {
        return form->counts_itself(block, second, third);
    }
    free((void *)block);
    return NULL;
}

#define DEFINE_FORM(name, counted)                                                         \
    void *name(size_t first, size_t second, size_t third) {                                \
        return name##_form.counts_itself ? name##_form.counts_itself(first, second, third) \
                                         : counted(first, second, third, &name##_form);    \
    }
#define DEFINE_NEW(name, basic_name) DEFINE_FORM(name, counted_new)
#define DEFINE_DELETE(name, basic_name) DEFINE_FORM(name, counted_delete)
NEW_FORMS(DEFINE_NEW)
DELETE_FORMS(DEFINE_DELETE)
