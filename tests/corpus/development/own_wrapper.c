/* Everything is allocated through the program's own counting wrapper. Of its three callers, one
 * keeps a record of every login for ever.
 * Leaks: audit_login */
#include "tests/corpus/corpus.h"

enum { PROFILES = 30000 };

struct record {
    struct record *next;
    char text[232];
};

static struct record *audit_trail;
static void *profiles[PROFILES];
static size_t bytes_asked;

NOINLINE static void *grab(size_t size) {
    void *block = malloc(size);
    if (!block) {
        abort();
    }
    bytes_asked += size;
    fill(block, size);
    return block;
}

NOINLINE static void load_profile(size_t user) {
    free(profiles[user]);
    profiles[user] = grab(random_between(400, 2400));
}

NOINLINE static void send_reply(void) {
    free(grab(2 * KB));
}

NOINLINE static void audit_login(void) {
    struct record *record = grab(sizeof *record);
    record->next = audit_trail;
    audit_trail = record;
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    for (size_t user = 0; user < PROFILES; user++) {
        load_profile(user);
    }
    while (next_tick(&run)) {
        for (int i = 0; i < 80; i++) {
            load_profile(random_below(PROFILES));
            audit_login();
            send_reply();
        }
    }
    printf("%zu bytes\n", bytes_asked);
}
