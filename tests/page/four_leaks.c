/* Four sites that grow for four seconds, of which two are in one function. With an argument, it
 * then makes that file, and stays until it is gone. */
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#define KEPT_APART __attribute__((noipa)) static

enum { STEPS = 200, STEP_US = 20000 };

static void **volatile kept;
static volatile int calls;

static inline __attribute__((always_inline)) void keep(void **block) {
    *block = kept;
    kept = block;
}

KEPT_APART void keep_a_copy_of_the_whole_request(size_t size) {
    keep(malloc(size));
}

KEPT_APART void handle_upload(void) {
    keep_a_copy_of_the_whole_request(9000);
    calls++;
}

KEPT_APART void handle_login(void) {
    keep_a_copy_of_the_whole_request(7000);
    calls++;
}

KEPT_APART void add_timer(void) {
    keep(malloc(5000));
}

KEPT_APART void add_listener(void) {
    keep(malloc(3000));
}

int main(int argc, char **argv) {
    for (int i = 0; i < STEPS; i++) {
        handle_upload();
        handle_login();
        add_timer();
        add_listener();
        usleep(STEP_US);
    }
    if (argc > 1) {
        close(creat(argv[1], 0600));
        while (access(argv[1], F_OK) == 0) {
            poll(NULL, 0, 20);
        }
    }
    return 0;
}
