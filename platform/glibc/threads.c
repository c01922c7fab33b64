/* Where glibc keeps each thread's stack and thread-local data. */
#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <ucontext.h>

#include "base/rounding.h"
#include "platform/libc.h"
#include "platform/os.h"

extern void *__libc_stack_end; /* NOLINT: glibc's name */

enum { MAX_THREADS = 1 << 20 };

typedef struct list_link {
    const struct list_link *next, *before;
} list_link;

/* What glibc tells debuggers. */
static struct {
    bool is_known;
    const list_link *own_stacks, *given_stacks;
    size_t link_at, os_id_at, descriptor_size;
    size_t locals_size; /* with the descriptor, which follows them */
    uintptr_t exit;     /* not an interposed one */
} layout;

void libc_prepare_thread_list(void) {
    enum { OFFSET = 2 }; /* a field is described by its bits, its count and its offset */
    const char *const *loader = dlsym(RTLD_DEFAULT, "__nptl_rtld_global");
    const uint32_t *own = dlsym(RTLD_DEFAULT, "_thread_db_rtld_global__dl_stack_used");
    const uint32_t *given = dlsym(RTLD_DEFAULT, "_thread_db_rtld_global__dl_stack_user");
    const uint32_t *link = dlsym(RTLD_DEFAULT, "_thread_db_pthread_list");
    const uint32_t *os_id = dlsym(RTLD_DEFAULT, "_thread_db_pthread_tid");
    const uint32_t *size = dlsym(RTLD_DEFAULT, "_thread_db_sizeof_pthread");
    void (*measure_locals)(size_t *, size_t *) = dlsym(RTLD_DEFAULT, "_dl_get_tls_static_info");
    layout.exit = (uintptr_t)dlsym(dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD), "exit");
    layout.is_known = loader && own && given && link && os_id && size && measure_locals;
    if (layout.is_known) {
        size_t alignment = 0;
        measure_locals(&layout.locals_size, &alignment);
        layout.own_stacks = (const list_link *)(*loader + own[OFFSET]);
        layout.given_stacks = (const list_link *)(*loader + given[OFFSET]);
        layout.link_at = link[OFFSET];
        layout.os_id_at = os_id[OFFSET];
        layout.descriptor_size = *size;
    }
}

/* The descriptor lies at the top of a block whose start and size are two of its words. The main
 * thread has none, and its id and a pointer to itself must not pass for them. */
static address_range block_around(address_range descriptor) {
    const uintptr_t implausible_size = (uintptr_t)1 << 36;
    for (const uintptr_t *word = (const uintptr_t *)descriptor.end - 2;
         (uintptr_t)word >= descriptor.start; word--) {
        uintptr_t end = word[0] + word[1];
        if (word[0] >= os_page_size() && word[0] < descriptor.end - layout.locals_size &&
            end - descriptor.end < os_page_size() && word[1] >= os_page_size() &&
            word[1] < implausible_size) {
            return (address_range){word[0], end};
        }
    }
    return (address_range){0};
}

/* The descriptor's second word points at a vector of pairs, just past the one with its length. */
static address_range module_locals_of(uintptr_t descriptor) {
    enum { PAIR = 2 * sizeof(uintptr_t), MAX_MODULES = 1 << 16 };
    uintptr_t vector = ((const uintptr_t *)descriptor)[1];
    size_t length = os_is_readable(vector - PAIR) ? *(const size_t *)(vector - PAIR) : 0;
    return (address_range){vector, vector + (length < MAX_MODULES ? length + 1 : 0) * PAIR};
}

static libc_thread describe(uintptr_t start, bool is_cached) {
    address_range descriptor = {start, start + layout.descriptor_size};
    address_range block = block_around(descriptor);
    uintptr_t locals = descriptor.end - layout.locals_size;
    int os_id = *(const int *)(start + layout.os_id_at);
    return (libc_thread){
        .os_id = os_id > 0 ? os_id : 0,
        .is_cached = is_cached,
        .module_locals = module_locals_of(start),
        .stack = {block.start, block.start ? locals : 0},
        .locals = {locals, start},
        /* A cached one keeps only its vector of thread-local blocks, in its second word. */
        .descriptor = {start, is_cached ? start + 2 * sizeof(uintptr_t) : descriptor.end},
        .whole = block.start ? block : (address_range){locals, descriptor.end},
    };
}

static bool visit_list(const list_link *head, bool is_cached, libc_thread_visitor *visit,
                       void *context) {
    size_t count = 0;
    for (const list_link *link = head->next; link != head; link = link->next) {
        uintptr_t descriptor = (uintptr_t)link - layout.link_at;
        if (count++ == MAX_THREADS || !os_is_readable(descriptor) ||
            *(const uintptr_t *)descriptor != descriptor) {
            return false;
        }
        visit(context, describe(descriptor, is_cached));
    }
    return true;
}

bool libc_list_threads(libc_thread_visitor *visit, void *context) {
    return layout.is_known && visit_list(layout.given_stacks, false, visit, context) &&
           visit_list(layout.own_stacks, false, visit, context) &&
           (!is_tested_glibc() || visit_list(layout.given_stacks + 1, true, visit, context));
}

/* Its first word points at itself. */
bool libc_is_thread_descriptor(uintptr_t address) {
    return os_word_equals((const uint32_t *)address, (uint32_t)address);
}

/* The descriptor lies in the stack's highest page, except for the main thread. */
uintptr_t libc_stack_start(uintptr_t descriptor, size_t stack_size) {
    return round_up(descriptor + 1, os_page_size()) - stack_size / os_page_size() * os_page_size();
}

uintptr_t libc_own_stack_top(void) {
    return os_thread_id() == os_process_id() ? libc_main_frames_end() : (uintptr_t)pthread_self();
}

static void never_runs(void) {}

uintptr_t libc_coroutine_bottom(void) {
    uintptr_t stack[32] = {0};
    ucontext_t context = {.uc_stack = {.ss_sp = stack, .ss_size = sizeof stack}};
    makecontext(&context, never_runs, 0);
    return ARCH_RETURN_ADDRESS(context);
}

uintptr_t libc_main_frames_end(void) {
    return (uintptr_t)__libc_stack_end;
}

__attribute__((no_sanitize_address)) uintptr_t
libc_start_of_frames_before_exit(address_range stack) {
    /* exit is one call, to a function that begins by saving the registers that it must keep. */
    enum { EXIT_SIZE = 32 };
    for (const uintptr_t *word = (const uintptr_t *)stack.start + ARCH_CALLEE_SAVED_REGISTERS;
         is_tested_glibc() && (uintptr_t)word < stack.end; word++) {
        if (*word - layout.exit - 1 < EXIT_SIZE - 1) {
            return (uintptr_t)(word - ARCH_CALLEE_SAVED_REGISTERS);
        }
    }
    return stack.start;
}
