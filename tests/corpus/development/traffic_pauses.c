/* A daemon never forgets a client. Its traffic stops for the last third of the run, whatever the
 * length, and only its heartbeat goes on.
 * Leaks: accept_client */
#include "tests/corpus/corpus.h"

struct client {
    struct client *next;
    char state[700];
};

static struct client *clients;
static char *rules;

NOINLINE static void load_rules(void) {
    rules = malloc(40 * MB);
    fill(rules, 40 * MB);
}

NOINLINE static void accept_client(void) {
    struct client *client = malloc(sizeof *client);
    fill(client, sizeof *client);
    client->next = clients;
    clients = client;
}

NOINLINE static void send_heartbeat(void) {
    char *message = malloc(16 * KB);
    fill(message, 16 * KB);
    free(message);
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    load_rules();
    while (next_tick(&run)) {
        for (int i = 0; i < 40 && run.tick < run.length * 2 / 3; i++) {
            accept_client();
        }
        send_heartbeat();
    }
}
