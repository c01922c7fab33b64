/* Prints the least nanoseconds that an uncontended lock and unlock takes: of a mutex with one
 * thread and with two, and of a read lock. */
#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { PAIRS = 1000000, ROUNDS = 10 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;

static void use_mutex(void) {
    for (int i = 0; i < PAIRS; i++) {
        pthread_mutex_lock(&mutex);
        pthread_mutex_unlock(&mutex);
    }
}

static void use_table(void) {
    for (int i = 0; i < PAIRS; i++) {
        pthread_rwlock_rdlock(&table);
        pthread_rwlock_unlock(&table);
    }
}

static double now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static double least_ns(void (*use)(void)) {
    double least = 1e9;
    for (int round = 0; round < ROUNDS; round++) {
        double start_ns = now_ns();
        use();
        double each_ns = (now_ns() - start_ns) / PAIRS;
        least = each_ns < least ? each_ns : least;
    }
    return least;
}

static void *idle(void *unused) {
    pause();
    return unused;
}

int main(void) {
    printf("%.2f ", least_ns(use_mutex));
    pthread_t other;
    pthread_create(&other, NULL, idle, NULL);
    printf("%.2f ", least_ns(use_mutex));
    printf("%.2f\n", least_ns(use_table));
    return 0;
}
