/* Usage: unprivileged SECONDS. Gives up root as a daemon does, says so, and goes on allocating. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { NOBODY = 65534, REQUEST_SIZE = 4096 };

int main(int argc, char **argv) {
    if (argc != 2 || setgid(NOBODY) != 0 || setuid(NOBODY) != 0) {
        return 2;
    }
    puts("ready");
    fflush(stdout);
    for (long ms = 0; ms < atol(argv[1]) * 1000; ms++) {
        free(malloc(REQUEST_SIZE));
        usleep(1000);
    }
    return 0;
}
