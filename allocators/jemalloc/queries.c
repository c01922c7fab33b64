#include "allocators/jemalloc/queries.h"

#include "platform/fault_guard.h"
#include "platform/libc.h"

/* A look-up by dlsym would allocate when it fails. */
__attribute__((weak)) int mallctl(const char *name, void *answer, size_t *answer_size,
                                  void *question, size_t question_size);
__attribute__((weak)) int mallctlnametomib(const char *name, size_t *path, size_t *length);
__attribute__((weak)) int mallctlbymib(const size_t *path, size_t length, void *answer,
                                       size_t *answer_size, void *question, size_t question_size);
__attribute__((weak)) size_t sallocx(const void *block, int flags);

enum { PATH_LENGTH = 3 };

static size_t extent_query[PATH_LENGTH];

bool is_jemalloc(const void *malloc_function) {
    return mallctl && mallctlnametomib && mallctlbymib && sallocx &&
           share_a_module(malloc_function, mallctl);
}

uint64_t jemalloc_used_bytes(bool is_in_hook, int64_t allowed_ns) {
    (void)allowed_ns; /* it keeps a sum */
    if (is_in_hook) {
        return 0; /* it calls mmap with its locks held */
    }
    size_t bytes = 0;
    mallctl("epoch", NULL, NULL, &(uint64_t){1}, sizeof(uint64_t)); /* renews the statistics */
    mallctl("stats.allocated", &bytes, &(size_t){sizeof bytes}, NULL, 0);
    return bytes;
}

/* Leaves the page size 0 if a query is missing. */
static void prepare(void *context) {
    jemalloc_facts *facts = context;
    facts->is_5_3_or_later = mallctl("opt.hpa", NULL, NULL, NULL, 0) == 0;
    if (mallctlnametomib("experimental.utilization.batch_query", extent_query,
                         &(size_t){PATH_LENGTH}) == 0 &&
        mallctl("thread.allocatedp", &facts->own_local, &(size_t){sizeof(void *)}, NULL, 0) == 0) {
        mallctl("arenas.page", &facts->page_size, &(size_t){sizeof(size_t)}, NULL, 0);
    }
}

static int pass_lock(void) {
    return 0;
}

const char *queries_begin(jemalloc_facts *facts) {
    /* The first query takes most of jemalloc's locks, whose holders are not in the clone. */
    libc_swap_import(mallctl, "pthread_mutex_lock", pass_lock);
    *facts = (jemalloc_facts){.code = mallctl};
    return !survives_call(prepare, facts) ? "a query of jemalloc's crashed"
           : !facts->page_size ? "this jemalloc lacks a query that 5.2.1 and later have, unless "
                                 "built without statistics"
                               : NULL;
}

typedef struct question {
    uintptr_t address;
    extent_facts facts;
} question;

static void ask(void *context) {
    question *asked = context;
    mallctlbymib(extent_query, PATH_LENGTH, &asked->facts,
                 &(size_t){offsetof(extent_facts, block_size)}, &asked->address,
                 sizeof asked->address);
    asked->facts.block_size = asked->facts.size ? sallocx((const void *)asked->address, 0) : 0;
}

/* jemalloc faults on an address that is far from all of its own. For a free extent sallocx reads
 * past a table, which may fault too, and the first answer then stands. */
extent_facts query_extent(uintptr_t address) {
    question asked = {.address = address};
    survives_call(ask, &asked);
    return asked.facts;
}
