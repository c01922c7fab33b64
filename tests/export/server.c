/* Serves until it is killed. Usage: server leaking|healthy */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PAGES = 2000, PAGE_SIZE = 4000, SESSION_SIZE = 8000 };

void *g_pages[PAGES], *g_session;

__attribute__((noipa)) static void cache_page(size_t request) {
    free(g_pages[request % PAGES]);
    g_pages[request % PAGES] = malloc(PAGE_SIZE);
}

__attribute__((noipa)) static void open_session(void) {
    g_session = malloc(SESSION_SIZE);
}

int main(int argc, char **argv) {
    int leaks = argc > 1 && strcmp(argv[1], "leaking") == 0;
    for (size_t request = 0;; request++) {
        cache_page(request);
        open_session();
        if (!leaks) {
            free(g_session);
        }
        if (request >= PAGES) { /* the cache fills at once */
            usleep(2000);
        }
    }
}
