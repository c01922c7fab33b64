/* Usage and lock waits on their own, with no heap and no recording. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tenure.h>
#include <tenure_probes.h>
#include <time.h>

static atomic_flag spinlock = ATOMIC_FLAG_INIT;

static uint64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void lock(atomic_flag *flag) {
    if (atomic_flag_test_and_set(flag)) { /* only a wait reads the clock */
        uint64_t start_ns = now_ns();
        while (atomic_flag_test_and_set(flag)) {
        }
        tenure_record_wait(flag, "spinlock", now_ns() - start_ns, NULL);
    }
}

static void *work(void *unused) {
    for (int i = 0; i < 20; i++) {
        lock(&spinlock);
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
        atomic_flag_clear(&spinlock);
    }
    return unused;
}

static void print_waits(void *context, const tenure_wait *sum) {
    (void)context;
    printf("%s: %lu waits, %lu ns, at %p\n", sum->kind, sum->waits, sum->wait_ns, sum->frames[0]);
}

static void print_line(void *file, const char *line) {
    fputs(line, file);
}

static void run_workers(tenure_profiler *profiler) {
    TENURE_SCOPE(profiler, "workers");
    pthread_t other;
    if (pthread_create(&other, NULL, work, NULL) == 0) {
        work(NULL);
        pthread_join(other, NULL);
    }
}

int main(void) {
    tenure_profiler_options options = TENURE_PROFILER_OPTIONS_INIT;
    options.metrics =
        TENURE_METRIC_BIT(TENURE_METRIC_CORES) | TENURE_METRIC_BIT(TENURE_METRIC_RESIDENT);
    tenure_profiler *profiler = tenure_profiler_open("demo", &options);

    enum { TABLE_SIZE = 40 << 20 };
    char *table = malloc(TABLE_SIZE);
    if (table) {
        explicit_bzero(table, TABLE_SIZE);
    }
    tenure_usage usage = TENURE_USAGE_INIT;
    TENURE_SNAPSHOT(profiler, "loaded", &usage);
    printf("loading took %.0f bytes\n", usage.changes[TENURE_METRIC_RESIDENT]);

    tenure_locks_start();
    run_workers(profiler);
    tenure_locks_stop();
    tenure_locks_flush(print_waits, NULL, NULL);

    free(table);
    TENURE_SNAPSHOT(profiler, "freed", NULL);
    tenure_profiler_report(profiler, print_line, stdout);
    return tenure_profiler_close(profiler) != TENURE_OK;
}
