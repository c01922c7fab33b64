/* Takes every key for thread-specific data before any library can. Each keeps its value, and has
   its destructor run once. */
#include "host.h"

static pthread_key_t keys[PTHREAD_KEYS_MAX];
static size_t key_count, destroyed;

static void destroy(void *value) {
    free(value);
    __atomic_fetch_add(&destroyed, 1, __ATOMIC_RELAXED);
}

static void take_keys(int argc, char **argv, char **envp) {
    while (key_count < COUNT(keys) && pthread_key_create(&keys[key_count], destroy) == 0) {
        key_count++;
    }
}
BEFORE_LIBRARIES(take_keys);

static void *use_keys(void *unused) {
    for (size_t i = 0; i < key_count; i++) {
        size_t *value = malloc(KIB);
        CHECK(value && !pthread_getspecific(keys[i]) && pthread_setspecific(keys[i], value) == 0);
        *value = i;
    }
    churn_past_checkpoint();
    for (size_t i = 0; i < key_count; i++) {
        CHECK(*(size_t *)pthread_getspecific(keys[i]) == i);
    }
    return NULL;
}

int main(void) {
    pthread_t other = start_thread(use_keys, NULL);
    join_thread(start_thread(use_keys, NULL));
    join_thread(other);
    CHECK(key_count > 0 && destroyed == 2 * key_count);
    return pass();
}
