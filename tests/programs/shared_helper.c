/* Known numbers of waits, for several locks and callers, all through one helper. */
#include <pthread.h>
#include <stdio.h>
#include <time.h>

enum { OBJECTS = 30 };

static pthread_mutex_t accounts, journal, objects[OBJECTS];
static volatile int calls;

static void *lock_all_for_good(void *unused) {
    pthread_mutex_lock(&accounts);
    pthread_mutex_lock(&journal);
    for (int i = 0; i < OBJECTS; i++) {
        pthread_mutex_lock(&objects[i]);
    }
    return NULL;
}

__attribute__((noipa)) static void with_lock(pthread_mutex_t *lock) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    pthread_mutex_timedlock(lock, &now);
}

#define CALLER(name)                                                 \
    __attribute__((noipa)) static void name(pthread_mutex_t *lock) { \
        with_lock(lock);                                             \
        calls++;                                                     \
    }
CALLER(deposit)
CALLER(withdraw)
CALLER(flush)
CALLER(touch)

int main(void) {
    pthread_t holder;
    pthread_create(&holder, NULL, lock_all_for_good, NULL);
    pthread_join(holder, NULL);
    printf("%p %p", (void *)&accounts, (void *)&journal);
    deposit(&accounts);
    withdraw(&accounts);
    withdraw(&accounts);
    for (volatile int i = 0; i < 7; i++) {
        flush(i < 3 ? &accounts : &journal);
    }
    for (int i = 0; i < OBJECTS; i++) {
        touch(&objects[i]);
    }
}
