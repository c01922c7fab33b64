/* A proxy checks each upstream's address, and forgets freeaddrinfo when the port is refused.
 * Leaks: check_upstream */
#include "tests/corpus/corpus.h"

#include <netdb.h>
#include <netinet/in.h>

enum { ROUTES = 20000 };

static char *routes[ROUTES];

NOINLINE static void update_route(size_t slot) {
    size_t size = random_between(500, 2500);
    free(routes[slot]);
    routes[slot] = malloc(size);
    fill(routes[slot], size);
}

NOINLINE static bool check_upstream(const char *port) {
    struct addrinfo hints = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV}, *found;
    if (getaddrinfo("127.0.0.1", port, &hints, &found) != 0) {
        exit(1);
    }
    if (ntohs(((struct sockaddr_in *)found->ai_addr)->sin_port) < 1024) {
        return false;
    }
    freeaddrinfo(found);
    return true;
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    for (size_t slot = 0; slot < ROUTES; slot++) {
        update_route(slot);
    }
    while (next_tick(&run)) {
        for (int i = 0; i < 90; i++) {
            if (check_upstream(random_below(3) ? "80" : "8080")) {
                update_route(random_below(ROUTES));
            }
        }
    }
}
