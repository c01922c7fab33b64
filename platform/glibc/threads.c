/* Where glibc keeps each thread's stack and thread-local data. */
#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <ucontext.h>

#include "base/rounding.h"
#include "platform/code_object.h"

extern void *__libc_stack_end; /* NOLINT: glibc's name */

enum { MAX_THREADS = 1 << 20 };

typedef struct list_link {
    const struct list_link *next, *before;
} list_link;

/* What glibc tells debuggers. The lists' heads were variables until 2.33, and are now fields. */
enum { LINK, OS_ID, SIZE, OWN_FIELD, GIVEN_FIELD, EXPORTED, OWN = EXPORTED, GIVEN, CACHED, FACTS };

static const char *const fact_names[FACTS] = {
    [LINK] = "_thread_db_pthread_list",
    [OS_ID] = "_thread_db_pthread_tid",
    [SIZE] = "_thread_db_sizeof_pthread",
    [OWN_FIELD] = "_thread_db_rtld_global__dl_stack_used",
    [GIVEN_FIELD] = "_thread_db_rtld_global__dl_stack_user",
    [OWN] = "stack_used",
    [GIVEN] = "__stack_user",
    [CACHED] = "stack_cache",
};

static struct {
    bool is_known;
    const list_link *own_stacks, *given_stacks, *cached_stacks;
    size_t link_at, os_id_at, descriptor_size;
    size_t mark_at, marked; /* a descriptor's word at the first offset points at the second */
    size_t locals_size;     /* with the descriptor, if that follows them */
    address_range exit;     /* not an interposed one */
} layout;

typedef struct fact_scan {
    code_object library;
    elf_file file;
    const void *facts[FACTS];
} fact_scan;

static void note_fact(void *context, const Elf64_Sym *symbol) {
    fact_scan *scan = context;
    char name[64];
    elf_read_name(&scan->file, symbol->st_name, name, sizeof name);
    for (size_t i = 0; i < FACTS; i++) {
        if (strcmp(name, fact_names[i]) == 0) {
            scan->facts[i] = (const void *)(scan->library.bias + symbol->st_value);
        }
    }
}

/* libc exports them. Before 2.34 they were in libpthread's symbol table, for debuggers. */
static void find_facts(fact_scan *scan) {
    const void *in_library = dlsym(RTLD_DEFAULT, "__pthread_get_minstack");
    if (share_a_module(in_library, libc_own_address())) {
        for (size_t i = 0; i < EXPORTED; i++) {
            scan->facts[i] = dlsym(RTLD_DEFAULT, fact_names[i]);
        }
    } else if (code_object_find((uintptr_t)in_library, &scan->library) &&
               elf_open(&scan->file, scan->library.loader_name,
                        (elf_build){.id = scan->library.build})) {
        elf_list_symbols(&scan->file, STT_OBJECT, note_fact, scan);
        elf_close(&scan->file);
    }
}

/* A field is described by its bits, its count and its offset. */
static size_t offset_of(const uint32_t *field) {
    return field[2];
}

static const void *list_head(const void *field, const void *variable) {
    const char *loader = field ? dlsym(RTLD_DEFAULT, "_rtld_global") : NULL;
    return loader ? loader + offset_of(field) : variable;
}

static address_range range_of_exit(void) {
    const void *function = dlsym(dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD), "exit");
    const ElfW(Sym) *symbol = NULL;
    dladdr1(function, &(Dl_info){0}, (void **)&symbol, RTLD_DL_SYMENT);
    return range_at(function, symbol ? symbol->st_size : 0);
}

/* A descriptor that follows the thread-local data begins with a pointer to itself. The other kind
 * has one to its first keys' values, just past them. */
static void find_mark(void) {
    enum { VALUES_SIZE = LIBC_KEYS_WITHOUT_MALLOC * 2 * sizeof(uintptr_t) };
    uintptr_t own = pthread_self();
    for (size_t at = VALUES_SIZE; at < layout.descriptor_size; at += sizeof own) {
        if (*(const uintptr_t *)(own + at) == own + at - VALUES_SIZE) {
            layout.mark_at = at;
            layout.marked = at - VALUES_SIZE;
        }
    }
}

void libc_prepare_thread_list(void) {
    fact_scan scan = {0};
    find_facts(&scan);
    const void *const *facts = scan.facts;
    void (*measure_locals)(size_t *, size_t *) = dlsym(RTLD_DEFAULT, "_dl_get_tls_static_info");
    layout.exit = range_of_exit();
    layout.own_stacks = list_head(facts[OWN_FIELD], facts[OWN]);
    layout.given_stacks = list_head(facts[GIVEN_FIELD], facts[GIVEN]);
    layout.is_known = layout.own_stacks && layout.given_stacks && facts[LINK] && facts[OS_ID] &&
                      facts[SIZE] && measure_locals;
    if (layout.is_known) {
        size_t alignment = 0;
        measure_locals(&layout.locals_size, &alignment);
        layout.cached_stacks = facts[CACHED] ? facts[CACHED] : layout.given_stacks + 1;
        layout.link_at = offset_of(facts[LINK]);
        layout.os_id_at = offset_of(facts[OS_ID]);
        layout.descriptor_size = *(const uint32_t *)facts[SIZE];
        if (ARCH_LOCALS_FOLLOW_THREAD) {
            find_mark();
        }
    }
}

/* A thread's descriptor and its thread-local data, in either order. */
static address_range data_of(uintptr_t descriptor) {
    uintptr_t end = descriptor + layout.descriptor_size;
    return ARCH_LOCALS_FOLLOW_THREAD ? (address_range){descriptor, end + layout.locals_size}
                                     : (address_range){end - layout.locals_size, end};
}

/* They lie at the top of a block whose start and size are two of the descriptor's words. The main
 * thread has none, and its id and a pointer to itself must not pass for them. */
static address_range block_around(address_range descriptor, address_range data) {
    const uintptr_t implausible_size = (uintptr_t)1 << 36;
    for (const uintptr_t *word = (const uintptr_t *)descriptor.end - 2;
         (uintptr_t)word >= descriptor.start; word--) {
        uintptr_t end = word[0] + word[1];
        if (word[0] >= os_page_size() && word[0] < data.start && end - data.end < os_page_size() &&
            word[1] >= os_page_size() && word[1] < implausible_size) {
            return (address_range){word[0], end};
        }
    }
    return (address_range){0};
}

/* The word that points at a thread's vector of thread-local blocks. */
static uintptr_t vector_place(uintptr_t descriptor) {
    return descriptor + (ARCH_LOCALS_FOLLOW_THREAD ? layout.descriptor_size : sizeof(uintptr_t));
}

/* It has pairs, and begins just past the one with its length. */
static address_range module_locals_of(uintptr_t descriptor) {
    enum { PAIR = 2 * sizeof(uintptr_t), MAX_MODULES = 1 << 16 };
    uintptr_t vector = *(const uintptr_t *)vector_place(descriptor);
    size_t length = os_is_readable(vector - PAIR) ? *(const size_t *)(vector - PAIR) : 0;
    return (address_range){vector, vector + (length < MAX_MODULES ? length + 1 : 0) * PAIR};
}

static libc_thread describe(uintptr_t start, bool is_cached) {
    address_range descriptor = {start, start + layout.descriptor_size};
    address_range data = data_of(start);
    address_range block = block_around(descriptor, data);
    address_range vector = {vector_place(start), vector_place(start) + sizeof(uintptr_t)};
    int os_id = *(const int *)(start + layout.os_id_at);
    return (libc_thread){
        .os_id = os_id > 0 ? os_id : 0,
        .is_cached = is_cached,
        .module_locals = module_locals_of(start),
        .stack = {block.start, block.start ? data.start : 0},
        .locals = ARCH_LOCALS_FOLLOW_THREAD ? (address_range){vector.end, data.end}
                                            : (address_range){data.start, start},
        /* A cached one keeps only its vector. */
        .descriptor =
            is_cached ? vector
                      : (address_range){start, ARCH_LOCALS_FOLLOW_THREAD ? vector.end : data.end},
        .whole = block.start ? block : data,
    };
}

static bool visit_list(const list_link *head, bool is_cached, libc_thread_visitor *visit,
                       void *context) {
    size_t count = 0;
    for (const list_link *link = head->next; link != head; link = link->next) {
        uintptr_t descriptor = (uintptr_t)link - layout.link_at;
        if (count++ == MAX_THREADS || !os_is_readable(descriptor) ||
            !os_is_readable(vector_place(descriptor)) ||
            *(const uintptr_t *)(descriptor + layout.mark_at) != descriptor + layout.marked) {
            return false;
        }
        visit(context, describe(descriptor, is_cached));
    }
    return true;
}

static void note_if_own(void *is_listed, libc_thread thread) {
    *(bool *)is_listed |= range_contains(thread.descriptor, pthread_self());
}

/* The head of the cached stacks has no description, and counts only if it leads round descriptors.
 * If not, those stacks pass for mapped memory, which can only hide a leak. */
bool libc_list_threads(libc_thread_visitor *visit, void *context) {
    bool is_listed = false;
    if (!layout.is_known || !visit_list(layout.given_stacks, false, note_if_own, &is_listed) ||
        !visit_list(layout.own_stacks, false, note_if_own, &is_listed) || !is_listed) {
        return false;
    }
    visit_list(layout.given_stacks, false, visit, context);
    visit_list(layout.own_stacks, false, visit, context);
    if (layout.cached_stacks != layout.own_stacks &&
        visit_list(layout.cached_stacks, true, note_if_own, &is_listed)) {
        visit_list(layout.cached_stacks, true, visit, context);
    }
    return true;
}

address_range libc_own_module_locals(const void *in_module, const void *own_local) {
    code_object module = {0};
    code_object_find((uintptr_t)in_module, &module);
    size_t size = 0;
    for (size_t i = 0; i < module.segment_count; i++) {
        size += module.segments[i].p_type == PT_TLS ? module.segments[i].p_memsz : 0;
    }
    address_range vector = module_locals_of(pthread_self());
    uintptr_t start = 0;
    for (const uintptr_t *pair = (const uintptr_t *)vector.start; (uintptr_t)pair < vector.end;
         pair += 2) {
        start = *pair > start && *pair <= (uintptr_t)own_local ? *pair : start;
    }
    return (uintptr_t)own_local - start < size ? (address_range){start, start + size}
                                               : (address_range){0};
}

bool libc_is_thread_descriptor(uintptr_t address) {
    return os_word_equals((const uint32_t *)(address + layout.mark_at),
                          (uint32_t)(address + layout.marked));
}

/* A thread's data ends in its stack's highest page, except for the main thread. */
uintptr_t libc_stack_start(uintptr_t descriptor, size_t stack_size) {
    return round_up(data_of(descriptor).end, os_page_size()) -
           stack_size / os_page_size() * os_page_size();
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
    for (const uintptr_t *word = (const uintptr_t *)stack.start + ARCH_REGISTERS_BELOW_RETURN;
         (uintptr_t)word < stack.end; word++) {
        if (range_contains(layout.exit, arch_without_signature(*word) - 1)) {
            return (uintptr_t)(word - ARCH_REGISTERS_BELOW_RETURN);
        }
    }
    return stack.start;
}
