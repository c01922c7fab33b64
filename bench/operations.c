/* What one sample and one rotation cost, in a process of a given shape. Every allocation is
 * sampled, so the processor's caches are warm. Prints one row of medians.
 *
 * Usage: operations THREADS STACKS DEPTH SAMPLES MODULE... */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <tenure.h>

#include "base/chance.h"
#include "bench/median.h"
#include "platform/os.h"

/* Besides descend, a stack has relay, its two neighbours, and the three that start a thread. */
enum { ROUNDS = 21, OTHER_FRAMES = 6, OBJECT_SIZE = 208 };

typedef void relay_function(void (*)(void *), void *);

static size_t threads, stacks, depth, samples, modules;
static relay_function **relays;
static tenure_heap *heap;
static pthread_barrier_t all_threads;
static uint64_t chunk_size;

static const void *object_with(size_t number) {
    return (const void *)(UINT64_C(0x560000000000) + number * OBJECT_SIZE);
}

/* Samples */

/* 1 makes every allocation meet the end of the countdown, and so a sample point. */
static __thread uint64_t countdown = 1;

__attribute__((always_inline)) static inline void allocate_object(size_t number) {
    tenure_ignore_end(countdown);
    tenure_alloc(heap, object_with(number), OBJECT_SIZE);
}

/* Each two bits of the path pick one of four calls, which the compiler cannot merge. */
__attribute__((noinline)) static void descend(size_t path, size_t frames, size_t number) {
#define CALL_IF(choice)                        \
    if (path % 4 == (choice)) {                \
        descend(path / 4, frames - 1, number); \
        __asm__ volatile("" : : "i"(choice));  \
        return;                                \
    }
    if (frames > 1) {
        CALL_IF(0) CALL_IF(1) CALL_IF(2) CALL_IF(3)
    }
    allocate_object(number);
}

static void start_descent(void *argument) {
    size_t number = (size_t)argument;
    descend(number % stacks / modules, depth - OTHER_FRAMES, number);
    __asm__ volatile("");
}

/* Returns the nanoseconds for each. */
__attribute__((noinline)) static double allocate_share(size_t thread) {
    int64_t start_ns = os_thread_cpu_ns();
    for (size_t number = thread; number < samples; number += threads) {
        relays[number % stacks % modules](start_descent, (void *)number);
    }
    return (double)(os_thread_cpu_ns() - start_ns) * (double)threads / (double)samples;
}

static double free_share(size_t thread) {
    int64_t start_ns = os_thread_cpu_ns();
    for (size_t number = thread; number < samples; number += threads) {
        tenure_free(heap, object_with(number));
    }
    return (double)(os_thread_cpu_ns() - start_ns) * (double)threads / (double)samples;
}

typedef struct worker {
    pthread_t thread;
    size_t number;
    double sample_ns[ROUNDS], free_ns[ROUNDS];
} worker;

/* Leaves its samples live, and stays for the rotations. */
static void *work(void *argument) {
    worker *self = argument;
    allocate_share(self->number);
    for (size_t round = 0; round < ROUNDS; round++) {
        pthread_barrier_wait(&all_threads);
        countdown = UINT64_MAX;
        double calls_ns = allocate_share(self->number);
        countdown = 1;
        self->free_ns[round] = free_share(self->number);
        self->sample_ns[round] = allocate_share(self->number) - calls_ns;
    }
    pthread_barrier_wait(&all_threads);
    pthread_barrier_wait(&all_threads);
    return NULL;
}

static void print_sample_costs(void) {
    worker *workers = allocate(threads, sizeof *workers);
    pthread_barrier_init(&all_threads, NULL, (unsigned)threads + 1);
    for (size_t i = 0; i < threads; i++) {
        workers[i].number = i;
        pthread_create(&workers[i].thread, NULL, work, &workers[i]);
    }
    for (size_t round = 0; round <= ROUNDS; round++) {
        pthread_barrier_wait(&all_threads);
    }
    double sample_ns = 0;
    double free_ns = 0;
    for (worker *each = workers; each < workers + threads; each++) {
        sample_ns += median(each->sample_ns, ROUNDS) / (double)threads;
        free_ns += median(each->free_ns, ROUNDS) / (double)threads;
    }
    printf("%10.0f%10.0f", sample_ns, free_ns);
    free(workers);
}

/* Rotations */

static void note_chunk(void *unused, const tenure_rotation *rotation) {
    (void)unused;
    chunk_size = rotation->chunk_size;
}

static double rotation_ms(void) {
    int64_t start_ns = os_monotonic_ns();
    if (tenure_rotate() != TENURE_OK) {
        fprintf(stderr, "operations: %s\n", tenure_last_error());
        exit(1);
    }
    return (double)(os_monotonic_ns() - start_ns) / NS_PER_MS;
}

static _Atomic int64_t longest_sample_ns;
static _Atomic bool is_over;

static void *sample_meanwhile(void *unused) {
    while (!is_over) {
        int64_t start_ns = os_monotonic_ns();
        allocate_object(samples);
        tenure_free(heap, object_with(samples));
        int64_t end_ns = os_monotonic_ns();
        if (end_ns - start_ns > longest_sample_ns) {
            longest_sample_ns = end_ns - start_ns;
        }
        while (os_monotonic_ns() < end_ns + 2000) { /* so that the rotation gets its turns */
        }
    }
    return unused;
}

static void print_rotation_costs(void) {
    double times_ms[ROUNDS];
    double waits_us[ROUNDS];
    for (size_t round = 0; round < ROUNDS; round++) {
        times_ms[round] = rotation_ms();
    }
    pthread_t bystander;
    pthread_create(&bystander, NULL, sample_meanwhile, NULL);
    for (size_t round = 0; round < ROUNDS; round++) {
        longest_sample_ns = 0;
        rotation_ms();
        waits_us[round] = (double)longest_sample_ns / 1000;
    }
    is_over = true;
    pthread_join(bystander, NULL);
    printf("%13.2f%13.0f", median(times_ms, ROUNDS), median(waits_us, ROUNDS));
}

/* Every stack keeps one sample, so the chunks differ in samples alone. */
static void print_sample_size(void) {
    rotation_ms();
    uint64_t full_size = chunk_size;
    tenure_free_range(heap, object_with(stacks), (samples - stacks) * OBJECT_SIZE);
    rotation_ms();
    printf("%10.1f\n", (double)(full_size - chunk_size) / max(1, (double)(samples - stacks)));
}

static bool take_shape(int argc, char **argv) {
    size_t *const numbers[] = {&threads, &stacks, &depth, &samples};
    if (argc < 6) {
        return false;
    }
    for (size_t i = 0; i < 4; i++) {
        *numbers[i] = strtoul(argv[1 + i], NULL, 10);
    }
    modules = (size_t)argc - 5;
    relays = allocate(modules, sizeof *relays);
    for (size_t i = 0; i < modules; i++) {
        void *module = dlopen(argv[5 + i], RTLD_NOW);
        if (!module || !(*(void **)&relays[i] = dlsym(module, "relay"))) {
            fprintf(stderr, "operations: %s\n", dlerror());
            return false;
        }
    }
    return threads > 0 && stacks > 0 && depth > OTHER_FRAMES && samples >= stacks;
}

int main(int argc, char **argv) {
    if (!take_shape(argc, argv)) {
        fputs("Usage: operations THREADS STACKS DEPTH SAMPLES MODULE...\n", stderr);
        return 2;
    }
    tenure_options options = TENURE_OPTIONS_INIT;
    options.interval = 8192;
    options.rotates_only_on_poll = true;
    options.max_disk = UINT64_C(1) << 30; /* so that no chunk is abridged */
    options.after_rotation = note_chunk;
    if (tenure_start(&options) != TENURE_OK) {
        fprintf(stderr, "operations: %s\n", tenure_last_error());
        return 1;
    }
    heap = tenure_heap_open("bench", NULL);
    printf("%9zu%8zu%7zu%9zu%9zu", threads, stacks, depth, samples, modules);
    print_sample_costs();
    print_rotation_costs();
    print_sample_size();
    return 0;
}
