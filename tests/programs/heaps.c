/* Uses every part of an allocator that a search must know. All that `held` makes is held, and all
 * that `lost` makes is lost. Usage: heaps [VARIANT] */
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define SITE __attribute__((noipa)) static

/* Beside other threads, it takes several blocks from one stack for them to count as lost. */
enum { SEVERAL = 20, MANY = 1000, MAPPED = 1 << 20, UNMAPPED = 100000 };

__attribute__((weak)) int mallctl(const char *, void *, size_t *, void *, size_t);

static const char *variant = "";
static sem_t ready, may_free;
void **volatile g_kept;
static __thread void **volatile t_holders[MANY];
static __thread void *volatile t_kept[SEVERAL];

static bool is_variant(const char *name) {
    return strcmp(variant, name) == 0;
}

/* Without the stale pointers of its last use. In a large block, only a free list has left any. */
static void **cleared(void *block, size_t size) {
    memset(block, 0, size < UNMAPPED ? size : 4 * sizeof(void *));
    __asm__ volatile("" : "+r"(block)); /* no tail call */
    return block;
}

SITE void **held(size_t size) {
    return cleared(malloc(size), size);
}

SITE void **lost(size_t size) {
    return cleared(malloc(size), size);
}

/* By its last word, which a wrong size would miss. */
SITE void keep(size_t count, size_t size) {
    while (count-- > 0) {
        void **block = held(size);
        block[size / sizeof *block - 1] = g_kept;
        g_kept = block;
    }
}

SITE void lose(size_t count, size_t size) {
    while (count-- > 0) {
        lost(size)[size / sizeof(void *) - 1] = lost(72);
    }
}

SITE void make_holders(void) {
    for (size_t i = 0; i < MANY; i++) {
        t_holders[i] = malloc(i < SEVERAL ? UNMAPPED : 88);
        t_holders[i][5] = lost(200);
    }
}

/* Their pointers are left dangling. But what jemalloc has just freed passes for a block in use. */
SITE void free_holders(void) {
    for (size_t i = 0; i < MANY; i++) {
        free(t_holders[i]);
        t_holders[i] = mallctl && i > MANY / 2 ? NULL : t_holders[i];
    }
}

SITE void wipe_stack(void) {
    char below[32768];
    explicit_bzero(below, sizeof below);
}

SITE void allocate(size_t large_blocks, void **(*make_local)(size_t)) {
    keep(MANY, 40);
    keep(2, MAPPED);
    keep(large_blocks, UNMAPPED);
    lose(SEVERAL, 40);
    lose(SEVERAL, UNMAPPED);
    for (size_t i = 0; i < SEVERAL; i++) {
        t_kept[i] = make_local(300);
    }
    make_holders();
}

static void *stay(void *unused) {
    allocate(MANY, held); /* more than one of an arena's heaps has room for */
    sem_post(&ready);
    sem_wait(&may_free);
    free_holders();
    wipe_stack();
    sem_post(&ready);
    sem_wait(&may_free);
    return unused;
}

static void *leave(void *unused) {
    allocate(2, lost);
    free_holders();
    return unused;
}

static void *map(void *place, size_t size, int flags) {
    return mmap(place, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
}

static void block_the_break(void) {
    uintptr_t page = (uintptr_t)getpagesize();
    map((void *)(((uintptr_t)sbrk(0) / page + 2) * page), page, MAP_FIXED);
}

static void imitate_mapped_block(void) {
    enum { IS_MAPPED = 2 };
    size_t size = 3 * (size_t)getpagesize();
    ((volatile size_t *)map(NULL, size, 0))[1] = size | IS_MAPPED;
}

/* A chunk that is alone in the unsorted bin links to the arena, whose last bin is never used. */
static void disguise_arena(void) {
    enum { LAST_BIN = 2 + 2 * 126 };
    uintptr_t *volatile *freed = malloc(5000);
    keep(1, 5000);
    free((void *)freed);
    freed[1][LAST_BIN]++;
}

static void disguise_cache(void) {
    for (size_t size = 500; size <= 600; size += 100) {
        volatile uintptr_t *freed = malloc(size);
        free((void *)freed);
        *freed ^= 0x5550;
    }
}

/* The program's blocks take the place of the cache, where the thread's pointers still lead. */
static void turn_cache_off(void) {
    mallctl("thread.tcache.enabled", NULL, NULL, &(bool){false}, sizeof(bool));
    keep(SEVERAL, 16384);
}

int main(int argc, char **argv) {
    enum { STACK_SIZE = 1 << 20 };
    variant = argc > 1 ? argv[1] : "";
    sem_init(&ready, 0, 0);
    sem_init(&may_free, 0, 0);
    keep(1, 16);
    if (is_variant("blocked_break")) {
        block_the_break();
    } else if (is_variant("decoy")) {
        imitate_mapped_block();
    } else if (is_variant("cache_off")) {
        turn_cache_off();
    }
    lose(SEVERAL, MAPPED / 4);
    allocate(MANY, held);
    pthread_t thread;
    pthread_attr_t on_given_stack;
    pthread_attr_init(&on_given_stack);
    pthread_attr_setstack(&on_given_stack, map(NULL, STACK_SIZE, 0), STACK_SIZE);
    pthread_create(&thread, &on_given_stack, stay, NULL);
    sem_wait(&ready);
    pthread_create(&thread, NULL, leave, NULL);
    pthread_join(thread, NULL);
    sem_post(&may_free); /* only now, so that nothing takes the place of what they free */
    sem_wait(&ready);
    free_holders();
    if (is_variant("unknown_arena")) {
        disguise_arena();
    } else if (is_variant("unknown_cache")) {
        disguise_cache();
    }
    wipe_stack();
}
