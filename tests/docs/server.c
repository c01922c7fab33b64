/* The manual's ./server: leaks for two seconds, or with any argument until it is killed. */
#include <stdlib.h>
#include <unistd.h>

enum { SHORT_RUN_MS = 2000, LONGEST_RUN_MS = 300000, SESSION_SIZE = 2048 };

static void *volatile sessions;

static void open_session(void) {
    void **session = calloc(1, SESSION_SIZE);
    *session = sessions;
    sessions = session;
}

int main(int argc, char **argv) {
    for (int ms = 0; ms < (argc > 1 ? LONGEST_RUN_MS : SHORT_RUN_MS); ms++) {
        open_session();
        usleep(1000);
    }
    return 0;
}
