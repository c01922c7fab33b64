/* A service that has been running for a while. It takes orders on standard input, a line each, and
 * answers each with its pid: a number of requests to serve, "load PLUGIN", "fork" or "exec". Its
 * arguments say what it does for a request:
 *
 *     leak    keeps a session for good
 *     lose    drops a block without freeing it
 *     cache   replaces the oldest entry of a full cache, which takes 30,000 requests to turn over
 *     swell   also adds an entry to that cache, at every fourth request
 *     copied  turns a second cache over, and frees by a pointer that it copied at its start
 *     holes   nothing, but it has left many free blocks among live ones */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#define SITE __attribute__((noinline))

enum { ENTRIES = 30000, ENTRY_SIZE = 2000, SESSION_SIZE = 600, HOLES = 400000, RECENT = 64 };

typedef struct session {
    struct session *next;
    char name[SESSION_SIZE];
} session;

session *sessions;
void *cache[2 * ENTRIES], *recent[RECENT], *survivors[HOLES];
static void (*volatile release)(void *block);
static void (*keep_in_plugin)(void);
static char **traits;

static bool has(const char *trait) {
    char **each = traits;
    while (*each && strcmp(*each, trait) != 0) {
        each++;
    }
    return *each;
}

SITE static void open_session(void) {
    session *added = memset(malloc(sizeof *added), 1, sizeof *added);
    added->next = sessions;
    sessions = added;
}

SITE static void drop_reply(void) {
    memset(malloc(SESSION_SIZE), 1, SESSION_SIZE);
    __asm__ volatile("");
}

SITE static void cache_entry(size_t place) {
    free(cache[place]);
    cache[place] = memset(malloc(ENTRY_SIZE), 1, ENTRY_SIZE);
}

SITE static void note_recent(size_t place) {
    release(recent[place]);
    recent[place] = memset(malloc(ENTRY_SIZE), 1, ENTRY_SIZE);
}

static void make_holes(void) {
    enum { PRIME = 7919, SIZE = 150 };
    for (size_t i = 0; i < HOLES; i++) {
        survivors[i] = malloc(SIZE);
    }
    for (size_t i = 0; i < HOLES; i += 2) {
        free(survivors[i * PRIME % HOLES]);
        survivors[i * PRIME % HOLES] = NULL;
    }
}

static void serve(size_t request) {
    if (has("leak")) {
        open_session();
    }
    if (has("lose")) {
        drop_reply();
    }
    for (int turn = 0; has("cache") && turn < 1 + (has("swell") && request % 4 == 0); turn++) {
        cache_entry(turn ? ENTRIES + request / 4 % ENTRIES : request % ENTRIES);
    }
    if (has("copied")) {
        note_recent(request % RECENT);
    }
    if (keep_in_plugin) {
        keep_in_plugin();
    }
    if (request % 10 == 0) {
        usleep(10000);
    }
}

int main(int argc, char **argv) {
    alarm(300);
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0); /* so that resident memory moves in small steps */
    traits = argv + 1;
    memset(argv[0], '-', strlen(argv[0])); /* as a server writes its title there */
    release = free;
    for (size_t i = 0; has("cache") && i < ENTRIES; i++) {
        cache_entry(i);
    }
    if (has("holes")) {
        make_holes();
    }
    size_t request = 0;
    char order[4096] = "";
    do {
        order[strcspn(order, "\n")] = '\0';
        if (strncmp(order, "load ", 5) == 0) {
            keep_in_plugin = dlsym(dlopen(order + 5, RTLD_LAZY), "keep_in_plugin");
        } else if (strcmp(order, "exec") == 0) {
            execv("/proc/self/exe", argv);
        } else if (strcmp(order, "fork") == 0 && fork() != 0) {
            pause(); /* the child takes the orders from now on */
        }
        for (long left = strtol(order, NULL, 10); left > 0; left--) {
            serve(request++);
        }
        dprintf(STDOUT_FILENO, "%d\n", getpid());
    } while (fgets(order, sizeof order, stdin));
    return 0;
}
