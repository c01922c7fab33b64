/* Ways to be resident, and ways to wait, one for each argument. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SITE __attribute__((noipa)) static
#define KIB ((size_t)1024)
#define MIB (1024 * KIB)

enum { ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS, WRITABLE = PROT_READ | PROT_WRITE, STEPS = 200 };

static void *volatile kept;

/* Growth, a step at a time. Each pause allocates, so that a checkpoint can be written. */

static void pause_briefly(void) {
    usleep(8000);
    free(malloc(8 * KIB));
}

SITE void map_and_forget(size_t step) {
    memset(mmap(NULL, 512 * KIB, WRITABLE, ANONYMOUS, -1, 0), 1, 128 * KIB);
}

SITE void map_and_unmap(void) {
    munmap(memset(mmap(NULL, MIB, WRITABLE, ANONYMOUS, -1, 0), 1, MIB), MIB);
}

static void leak_mappings(size_t step) {
    map_and_forget(step);
    map_and_unmap();
}

SITE char *reserve(size_t size) {
    char *start = mmap(NULL, size, WRITABLE, ANONYMOUS | MAP_NORESERVE, -1, 0);
    madvise(start, size, MADV_NOHUGEPAGE);
    return start;
}

static void fill_reservation(size_t step) {
    static char *start;
    start = start ? start : reserve(8192 * MIB);
    memset(start + step * 128 * KIB, 1, 128 * KIB);
}

static sem_t has_run;

static void *do_nothing(void *unused) {
    sem_post(&has_run);
    return unused;
}

SITE void start_and_forget(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, do_nothing, NULL);
    sem_wait(&has_run);
}

SITE void start_and_join(void) {
    pthread_t threads[8];
    for (int i = 0; i < 8; i++) {
        pthread_create(&threads[i], NULL, do_nothing, NULL);
        sem_wait(&has_run);
    }
    for (int i = 0; i < 8; i++) {
        i % 2 ? pthread_join(threads[i], NULL) : pthread_detach(threads[i]);
    }
}

static void leak_threads(size_t step) {
    start_and_join();
    start_and_forget();
}

/* Each block is larger than the holes before it, and shrinks to a pin that keeps them apart. */
static void fragment(size_t step) {
    static void *blocks[8];
    for (size_t i = 0; i < 8; i++) {
        size_t size = 16 * KIB + (step * 8 + i) * 32;
        void *block = memset(malloc(size), 1, size);
        kept = blocks[i] ? realloc(blocks[i], 1) : NULL;
        blocks[i] = block;
    }
}

static void map_unseen(size_t step) {
    memset((void *)syscall(SYS_mmap, NULL, 128 * KIB, WRITABLE, ANONYMOUS, -1L, 0L), 1, 128 * KIB);
}

static void stay_healthy(size_t step) {
    static void *cache[32];
    free(cache[step % 32]);
    cache[step % 32] = memset(malloc(100 * KIB), 1, 100 * KIB);
    map_and_unmap();
    start_and_join();
}

/* Shapes at rest */

SITE char *with_holes(void) {
    return memset(mmap(NULL, 10 * MIB, WRITABLE, ANONYMOUS, -1, 0), 1, 10 * MIB);
}

SITE void committed(char *start) {
    memset(mmap(start, MIB, WRITABLE, ANONYMOUS | MAP_FIXED, -1, 0), 1, MIB);
}

SITE char *before_remap(void) {
    return memset(mmap(NULL, 2 * MIB, WRITABLE, ANONYMOUS, -1, 0), 1, 2 * MIB);
}

SITE void remapped(char *old) {
    memset(mremap(old, 2 * MIB, 64 * MIB, MREMAP_MAYMOVE), 1, 4 * MIB);
}

SITE void of_a_file(void) {
    int file = open("file", O_RDWR | O_CREAT, 0600);
    posix_fallocate(file, 0, 8 * MIB);
    char *start = memset(mmap(NULL, 4 * MIB, WRITABLE, MAP_SHARED, file, 0), 1, 4 * MIB);
    memset(mremap(start, 4 * MIB, 8 * MIB, MREMAP_MAYMOVE), 1, 8 * MIB);
}

static void cut_mappings(void) {
    char *start = with_holes();
    munmap(start, MIB);
    munmap(start + 3 * MIB, 2 * MIB - 100);
    munmap(start + 9 * MIB, MIB);
    munmap(start + 2 * MIB + 1, MIB); /* fails */
    committed(start + 6 * MIB);
    remapped(before_remap());
    memset(reserve(1000000 * MIB), 1, 6 * MIB);
    of_a_file();
}

SITE void striped(void) {
    char *start =
        mmap((void *)(MIB << 20), 1024 * MIB, WRITABLE, ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    madvise(start, 1024 * MIB, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < 1024; i++) {
        memset(start + i * MIB + MIB / 2, 1, MIB / 2);
    }
    kept = memset(malloc(150 * MIB), 1, 150 * MIB); /* room for an estimate that is too high */
}

SITE void touched_by_others(void) {
    volatile char *only_read = reserve(100 * MIB);
    for (size_t i = 0; i < 100 * MIB; i += 4 * KIB) {
        (void)only_read[i];
    }
    char *shared = mmap(NULL, 50 * MIB, WRITABLE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (fork() == 0) {
        memset(shared, 1, 50 * MIB);
    }
    wait(NULL);
}

static void *unmap_own_id(void *page) {
    munmap(page, 4 * KIB);
    pthread_detach(pthread_self());
    sem_post(&has_run);
    return NULL;
}

static void free_own_id(void) {
    for (int i = 0; i < 5000; i++) {
        void *page = reserve(4 * KIB);
        pthread_t *id = page;
        pthread_create(id, NULL, unmap_own_id, page);
        sem_wait(&has_run);
    }
}

static void fill_heap(size_t blocks) {
    while (blocks-- > 0) {
        void **block = memset(malloc(4000), 1, 4000);
        *block = kept;
        kept = block;
    }
}

static void *keep_half(void *unused) {
    fill_heap(10000);
    for (void **block = kept; block && *block; block = *block) {
        void **next = *block;
        *block = *next;
        free(next);
    }
    return unused;
}

static void half_free(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, keep_half, NULL);
    pthread_join(thread, NULL);
}

static void untouched_block(void) {
    kept = calloc(1, 500 * MIB);
}

static void inherit(void) {
    fill_heap(10000);
    if (fork() == 0) {
        fill_heap(1000);
    }
    wait(NULL);
}

/* Waits */

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;

static double now_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

SITE void *wait_for_mutex(void *unused) {
    pthread_setname_np(pthread_self(), "waiter");
    double start_s = now_s();
    sem_post(&has_run);
    pthread_mutex_lock(&mutex);
    printf("%f\n", now_s() - start_s);
    pthread_mutex_unlock(&mutex);
    return unused;
}

SITE void *time_out(void *unused) {
    struct timespec past = {0};
    if (pthread_rwlock_timedrdlock(&table, &past) != ETIMEDOUT ||
        pthread_rwlock_clockwrlock(&table, CLOCK_MONOTONIC, &past) != ETIMEDOUT) {
        abort();
    }
    return unused;
}

static void wait_for_locks(void) {
    pthread_t thread;
    pthread_rwlock_wrlock(&table);
    pthread_create(&thread, NULL, time_out, NULL);
    pthread_join(thread, NULL);
    pthread_mutex_lock(&mutex);
    pthread_create(&thread, NULL, wait_for_mutex, NULL);
    sem_wait(&has_run);
    usleep(800000);
    pthread_mutex_unlock(&mutex);
    pthread_join(thread, NULL);
}

static void *die_holding(void *robust) {
    pthread_mutex_lock(robust);
    return NULL;
}

static void print_results_of(int type, int robustness) {
    pthread_mutexattr_t attributes;
    pthread_mutex_t lock;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, type);
    pthread_mutexattr_setrobust(&attributes, robustness);
    pthread_mutex_init(&lock, &attributes);
    if (robustness == PTHREAD_MUTEX_ROBUST) {
        pthread_t thread;
        pthread_create(&thread, NULL, die_holding, &lock);
        pthread_join(thread, NULL);
    }
    printf("%d ", pthread_mutex_clocklock(&lock, CLOCK_BOOTTIME, &(struct timespec){0}));
    printf("%d ", pthread_mutex_lock(&lock));
    printf("%d ", robustness == PTHREAD_MUTEX_ROBUST ? pthread_mutex_unlock(&lock) : 0);
    printf("%d ", type == PTHREAD_MUTEX_RECURSIVE ? pthread_mutex_lock(&lock) : 0);
    printf("%d\n", type == PTHREAD_MUTEX_RECURSIVE
                       ? pthread_mutex_timedlock(&lock, &(struct timespec){0})
                       : 0);
}

static void never_wait(void) {
    print_results_of(PTHREAD_MUTEX_RECURSIVE, PTHREAD_MUTEX_STALLED);
    print_results_of(PTHREAD_MUTEX_RECURSIVE, PTHREAD_MUTEX_ROBUST);
    print_results_of(PTHREAD_MUTEX_RECURSIVE, PTHREAD_MUTEX_STALLED);
    printf("%d\n", pthread_rwlock_timedrdlock(&table, &(struct timespec){0, -1}));
}

int main(int argc, char **argv) {
#define GROWTH(name) \
    { #name, name, NULL }
#define SHAPE(name) \
    { #name, NULL, name }
    static const struct {
        const char *name;
        void (*step)(size_t);
        void (*make)(void);
    } ways[] = {GROWTH(leak_mappings), GROWTH(fill_reservation), GROWTH(leak_threads),
                GROWTH(fragment),      GROWTH(map_unseen),       GROWTH(stay_healthy),
                SHAPE(cut_mappings),   SHAPE(striped),           SHAPE(touched_by_others),
                SHAPE(free_own_id),    SHAPE(half_free),         SHAPE(untouched_block),
                SHAPE(inherit),        SHAPE(wait_for_locks),    SHAPE(never_wait)};
    sem_init(&has_run, 0, 0);
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        bool is_wanted = strcmp(argv[1], ways[i].name) == 0;
        for (size_t step = 0; is_wanted && ways[i].step && step < STEPS; step++) {
            ways[i].step(step);
            pause_briefly();
        }
        if (is_wanted && ways[i].make) {
            ways[i].make();
        }
    }
    return 0;
}
