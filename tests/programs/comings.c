/* Threads and plug-ins that come and go, for scripts/soak. Usage: comings PLUGIN SECONDS */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { KEPT = 2000, THREADS = 4 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *kept[KEPT];
static const char *plugin_path;

/* Blocks outlive the thread and the plug-in that made them. */
static void replace_some(void) {
    static size_t next;
    pthread_mutex_lock(&lock);
    for (int i = 0; i < 10; i++, next++) {
        free(kept[next % KEPT]);
        kept[next % KEPT] = memset(malloc(4000), 1, 4000);
    }
    usleep(100);
    pthread_mutex_unlock(&lock);
}

static void *visit(void *number) {
    char name[16];
    snprintf(name, sizeof name, "guest-%lu", (unsigned long)number % 1000000000);
    pthread_setname_np(pthread_self(), name);
    void *plugin = dlopen(plugin_path, RTLD_NOW);
    ((void (*)(void (*)(void)))dlsym(plugin, "call_first"))(replace_some);
    dlclose(plugin);
    return NULL;
}

int main(int argc, char **argv) {
    plugin_path = argv[1];
    char *number = NULL;
    for (time_t end = time(NULL) + strtol(argv[2], NULL, 10); time(NULL) < end; usleep(20000)) {
        pthread_t threads[THREADS];
        for (int i = 0; i < THREADS; i++) {
            pthread_create(&threads[i], NULL, visit, number++);
        }
        for (int i = 0; i < THREADS; i++) {
            pthread_join(threads[i], NULL);
        }
    }
    return 0;
}
