/* Sweeps a table of 1,000,000 samples, fifty times the recorder's, with several numbers of workers.
 * The times include a callback that returns at once. Each is the best of 21 sweeps. */
#include <pthread.h>
#include <stdio.h>

#include "base/chance.h"
#include "platform/os.h"
#include "sampler/sweep.h"

enum { SAMPLES = 1000000, MAX_WORKERS = 10, ROUNDS = 21, SPACING = 48, SPACE = 1 << 30 };

typedef struct worker {
    _Alignas(64) pthread_t thread;
    int64_t began_ns, ended_ns;
} worker;

static uint64_t filter[TENURE_FILTER_WORDS];
static sample_table table;
static tenure_heap heap;
static tenure_fate fate;
static _Atomic size_t not_ready;

static void *all_stay(void *context, void *object) {
    (void)context;
    return object;
}

static void *all_move(void *context, void *object) {
    (void)context;
    return (void *)((uintptr_t)object ^ SPACE);
}

static void *a_third_of_each(void *context, void *object) {
    size_t kind = (uintptr_t)object / SPACING % 3;
    return kind == 0 ? NULL : kind == 1 ? object : all_move(context, object);
}

static void fill_table(void) {
    sample_table_clear(&table);
    for (uintptr_t i = 1; i <= SAMPLES; i++) {
        sample_table_insert(&table, &heap, i * SPACING, &(sample_details){.odds.probability = 1});
    }
}

static void *work(void *argument) {
    worker *self = argument;
    for (not_ready--; not_ready > 0;) { /* a collector's workers are running already */
        os_yield();
    }
    self->began_ns = os_monotonic_ns();
    sweep_work(&table, &heap, fate, NULL);
    self->ended_ns = os_monotonic_ns();
    return NULL;
}

/* As a collection would have. Or one worker would find the whole table in its core's caches. */
static void evict_caches(void) {
    static volatile char other_data[256 << 20];
    for (size_t i = 0; i < sizeof other_data; i += 64) {
        other_data[i]++;
    }
}

/* Returns the milliseconds from the first worker's start to the last one's end. */
static double sweep_with(worker *workers, size_t count) {
    evict_caches();
    sweep_begin(&table, &heap, false, count);
    not_ready = count;
    for (size_t i = 0; i < count; i++) {
        pthread_create(&workers[i].thread, NULL, work, &workers[i]);
    }
    double began_ns = (double)INT64_MAX;
    double ended_ns = 0;
    for (size_t i = 0; i < count; i++) {
        pthread_join(workers[i].thread, NULL);
        began_ns = min(began_ns, (double)workers[i].began_ns);
        ended_ns = max(ended_ns, (double)workers[i].ended_ns);
    }
    sweep_end(&heap);
    return (ended_ns - began_ns) / NS_PER_MS;
}

static double callback_ns(void) {
    tenure_fate volatile called = fate;
    double best_ns = (double)INT64_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        int64_t began_ns = os_monotonic_ns();
        for (uintptr_t i = 1; i <= SAMPLES; i++) {
            called(NULL, (void *)(i * SPACING));
        }
        best_ns = min(best_ns, (double)(os_monotonic_ns() - began_ns));
    }
    return best_ns / SAMPLES;
}

static double measure(size_t count, double one_worker_ms) {
    worker tries[ROUNDS][MAX_WORKERS];
    double best_ms = 0;
    const worker *best = NULL;
    for (int round = 0; round < ROUNDS; round++) {
        if (fate == a_third_of_each) {
            fill_table();
        }
        double ms = sweep_with(tries[round], count);
        if (!best || ms < best_ms) {
            best = tries[round];
            best_ms = ms;
        }
    }
    printf("  %2zu workers %5.2f ns a sample %5.2fx   each worker's ms:", count,
           best_ms * NS_PER_MS / SAMPLES, count == 1 ? 1 : one_worker_ms / best_ms);
    for (size_t i = 0; i < count; i++) {
        printf(" %.2f", (double)(best[i].ended_ns - best[i].began_ns) / NS_PER_MS);
    }
    putchar('\n');
    return best_ms;
}

int main(void) {
    static const size_t counts[] = {2, 3, 4, 6, 8, MAX_WORKERS};
    static const struct {
        const char *title;
        tenure_fate fate;
    } cases[] = {{"all stay", all_stay},
                 {"all move", all_move},
                 {"a third each die, stay and move", a_third_of_each}};
    if (!sample_table_init(&table, SAMPLES, filter)) {
        return 1;
    }
    fill_table();
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        fate = cases[i].fate;
        printf("%s; the callback alone takes %.2f ns\n", cases[i].title, callback_ns());
        double one_worker_ms = measure(1, 0);
        for (size_t j = 0; j < sizeof counts / sizeof *counts; j++) {
            measure(counts[j], one_worker_ms);
        }
    }
    return 0;
}
