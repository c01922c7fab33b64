/* A pretend server with one leak among bigger, healthy uses of memory. scripts/demo runs it.
 * Usage: leaky_server [SECONDS] */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TICKS_PER_S = 100, REQUESTS_PER_TICK = 100 };
enum { PAGES = 8000, PAGE_SIZE = 4000, ROWS = 6000, ROW_SIZE = 1500, REPLY_SIZE = 2000 };

typedef struct session {
    struct session *next;
    char token[400];
} session;

static session *sessions;
static void *pages[PAGES];
static void *rows[ROWS];
static size_t row_count;

__attribute__((noinline)) static void *xmalloc(size_t size) {
    void *block = malloc(size);
    if (!block) {
        abort();
    }
    return memset(block, 1, size);
}

/* The leak: nothing ever closes a session. */
static void open_session(void) {
    session *opened = xmalloc(sizeof *opened);
    opened->next = sessions;
    sessions = opened;
}

/* The biggest user of memory, but bounded. */
static void cache_page(size_t request) {
    free(pages[request % PAGES]);
    pages[request % PAGES] = xmalloc(PAGE_SIZE);
}

/* Fills up, and is flushed. */
static void queue_row(void) {
    if (row_count == ROWS) {
        while (row_count > 0) {
            free(rows[--row_count]);
        }
    }
    rows[row_count++] = xmalloc(ROW_SIZE);
}

static void handle_request(size_t request) {
    open_session();
    cache_page(request);
    queue_row();
    free(xmalloc(REPLY_SIZE));
}

int main(int argc, char **argv) {
    long seconds = argc > 1 ? strtol(argv[1], NULL, 10) : 5;
    size_t request = 0;
    for (long tick = 0; tick < seconds * TICKS_PER_S; tick++) {
        for (int i = 0; i < REQUESTS_PER_TICK; i++) {
            handle_request(request++);
        }
        usleep(1000000 / TICKS_PER_S);
    }
    return 0;
}
