/* Heaps of many shapes, one for each argument. Sites are named for what must be found of them. */
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define SITE __attribute__((noipa)) static

typedef struct node {
    struct node *next, *other;
    char payload[32];
} node;

SITE void *held(size_t size) {
    void *block = memset(malloc(size), 0, size);
    __asm__ volatile("" : "+r"(block)); /* no tail call */
    return block;
}

SITE void *lost(size_t size) {
    void *block = memset(malloc(size), 0, size);
    __asm__ volatile("" : "+r"(block)); /* no tail call */
    return block;
}

SITE node *list_of(void *(*make)(size_t), long length) {
    node *head = NULL;
    while (length-- > 0) {
        node *added = make(sizeof *added);
        added->next = head;
        head = added;
    }
    return head;
}

SITE void lose(int count, size_t size) {
    while (count-- > 0) {
        lost(size);
    }
}

void *volatile g_kept;
static void *volatile g_static[4];
static __thread void *volatile t_kept;
static sem_t ready;

static void lists(void) {
    g_kept = list_of(held, 500);
    list_of(lost, 300);
}

SITE node *ring_of(void *(*make)(size_t), long length) {
    node *head = list_of(make, length);
    node *last = head;
    for (; last->next; last = last->next) {
        last->next->other = last;
    }
    last->next = head;
    return head;
}

static void cycles(void) {
    g_static[2] = ring_of(held, 40);
    for (int i = 1; i < 10; i++) {
        ring_of(lost, i);
    }
}

SITE node *tree_of(void *(*make)(size_t), int depth) {
    node *root = make(sizeof *root);
    if (depth > 1) {
        root->next = tree_of(make, depth - 1);
        root->other = tree_of(make, depth - 1);
    }
    return root;
}

static void trees(void) {
    __attribute__((used)) static node *volatile forest;
    forest = tree_of(held, 9);
    tree_of(lost, 7);
}

static void interior(void) {
    g_kept = (char *)held(1000) + 501;
    node *holder = g_static[0] = held(sizeof *holder);
    holder->next = (node *)((char *)held(5000) + 4000);
    lose(3, 1000);
}

static void empty_blocks(void) {
    g_kept = held(0);
    lose(2, 0);
    lose(5, 1);
}

/* The first in a thread's cache, the last in a fast bin, and a large one in neither. */
static void freed_holders(void) {
    node *holders[12];
    for (int i = 0; i < 12; i++) {
        holders[i] = malloc(i == 5 ? 3000 : sizeof(node));
        *(void *volatile *)(holders[i]->payload + 16) = lost(200);
    }
    for (int i = 0; i < 12; i++) {
        free(holders[i]);
    }
    g_static[0] = holders[0];
    g_static[1] = holders[11];
    g_static[2] = holders[5];
    g_kept = held(5000);
}

static void mapped_blocks(void) {
    void **table = g_kept = held(1 << 20);
    table[100000] = held(100);
    table[7] = memalign(1 << 16, 300000);
    void **dropped = lost(1 << 20);
    dropped[70000] = lost(100);
}

static void own_mapping(void) {
    void **pages = mmap(NULL, 1L << 32, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    pages[300000000] = held(100);
    void **shared = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    shared[600] = held(200);
    lose(4, 64);
}

static void resized(void) {
    void **grown = held(16);
    grown[1] = held(10);
    g_kept = realloc(grown, 50000);
    void **shrunk = held(4000);
    shrunk[400] = lost(70);
    g_static[0] = realloc(shrunk, 100);
}

static pid_t last_thread;

/* Empty once the thread is gone. */
static const char *call_of_last_thread(void) {
    static char text[64];
    snprintf(text, sizeof text, "/proc/self/task/%d/syscall", last_thread);
    int file = open(text, O_RDONLY);
    ssize_t length = read(file, text, sizeof text - 1);
    text[length > 0 ? length : 0] = '\0';
    close(file);
    return text;
}

static void say_ready(void) {
    last_thread = gettid();
    sem_post(&ready);
}

static void start_and_await(void *(*body)(void *), const char *call) {
    pthread_t thread;
    pthread_create(&thread, NULL, body, NULL);
    sem_wait(&ready);
    while (strncmp(call_of_last_thread(), call, 3) != 0) {
        usleep(1000);
    }
}

#define IN_PAUSE "34 "

static void *wait_with_locals(void *unused) {
    pthread_setname_np(pthread_self(), "keeper");
    t_kept = held(300);
    void *volatile on_stack = held(400);
    say_ready();
    for (;;) {
        pause();
    }
    return on_stack;
}

static void thread_locals(void) {
    t_kept = held(100);
    start_and_await(wait_with_locals, IN_PAUSE);
    lose(3, 50);
}

static void *lose_and_exit(void *unused) {
    t_kept = lost(300);
    void *volatile on_stack = list_of(lost, 20);
    g_kept = held(500);
    return on_stack ? NULL : unused;
}

static void exited_threads(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, lose_and_exit, NULL);
    pthread_join(thread, NULL);
}

static void *return_a_block(void *unused) {
    say_ready();
    return held(700);
}

static void unjoined_thread(void) {
    start_and_await(return_a_block, "");
    lose(2, 90);
}

static void exit_from_a_function(void) {
    void *volatile on_stack = list_of(held, 10);
    lose(6, 20);
    exit(on_stack ? 0 : 1);
}

/* Shapes that Valgrind is not asked about */

static void *wait_with_register(void *unused) {
    for (int i = 0; i < 50; i++) {
        lost(80);
        __asm__ volatile("");
    }
    node *head = list_of(held, 100);
    say_ready();
    /* Wipes the traces that the calls above have left, and waits with the list in one register. */
    __asm__ volatile("lea -32768(%%rsp), %%rdi; mov $32768, %%ecx; xor %%eax, %%eax; rep stosb;"
                     "xor %%esi, %%esi; xor %%edx, %%edx; xor %%r8d, %%r8d; xor %%r9d, %%r9d; xor "
                     "%%r10d, %%r10d;"
                     "1: mov $34, %%eax; syscall; jmp 1b" ::"b"(head));
    return NULL;
}

static void in_a_register(void) {
    start_and_await(wait_with_register, IN_PAUSE);
}

static void protected_pages(void) {
    void **page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *page = held(100);
    mprotect(page, 4096, PROT_NONE);
    g_kept = memalign(4096, 3 * 4096);
    mprotect(g_kept, 4096, PROT_NONE);
    int file = open("shrunk", O_RDWR | O_CREAT, 0600);
    char *mapped = ftruncate(file, 1 << 20)
                       ? NULL
                       : mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
    *mapped = (char)ftruncate(file, 4096);
    lose(4, 64);
}

static void hide_from_children(int advice) {
    void **page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *page = held(100);
    madvise(page, 4096, advice);
}

static void not_inherited(void) {
    hide_from_children(MADV_DONTFORK);
}

static void wiped(void) {
    hide_from_children(MADV_WIPEONFORK);
}

static void own_break(void) {
    g_kept = held(100);
    *(void **)sbrk(4096) = held(100);
    list_of(held, 10000);
}

static void damaged(void) {
    g_kept = held(100);
    size_t *block = held(100);
    ((volatile size_t *)block)[-1] = 0x7777771;
}

static void alternating(void) {
    for (int i = 0; i < 1000; i++) {
        void **added = i % 2 ? held(16) : memset(calloc(1, 100), 0, 100);
        *added = g_kept;
        g_kept = added;
    }
}

static void ten_million_links(void) {
    g_kept = list_of(held, 10000000);
}

static void *churn(void *unused) {
    for (node *kept[64] = {0};;) {
        int i = random() % 64;
        for (node *next = NULL; kept[i]; kept[i] = next) {
            next = kept[i]->next;
            free(kept[i]);
        }
        *(node *volatile *)&kept[i] = list_of(held, random() % 50);
    }
    return unused;
}

/* Until the file "stop" appears. It must never hear of a child. */
static void busy_threads(void) {
    pthread_t thread;
    signal(SIGCHLD, (void (*)(int))abort);
    lose(200, 100);
    for (int i = 0; i < 3; i++) {
        pthread_create(&thread, NULL, churn, NULL);
    }
    while (access("stop", F_OK) != 0 && waitpid(-1, NULL, WNOHANG) < 0) {
        usleep(1000);
    }
    exit(access("stop", F_OK));
}

int main(int argc, char **argv) {
#define SHAPE(name) \
    { #name, name }
    static const struct {
        const char *name;
        void (*make)(void);
    } shapes[] = {SHAPE(lists),
                  SHAPE(cycles),
                  SHAPE(trees),
                  SHAPE(interior),
                  SHAPE(empty_blocks),
                  SHAPE(freed_holders),
                  SHAPE(mapped_blocks),
                  SHAPE(own_mapping),
                  SHAPE(resized),
                  SHAPE(thread_locals),
                  SHAPE(exited_threads),
                  SHAPE(unjoined_thread),
                  SHAPE(exit_from_a_function),
                  SHAPE(in_a_register),
                  SHAPE(protected_pages),
                  SHAPE(not_inherited),
                  SHAPE(wiped),
                  SHAPE(own_break),
                  SHAPE(damaged),
                  SHAPE(alternating),
                  SHAPE(ten_million_links),
                  SHAPE(busy_threads)};
    sem_init(&ready, 0, 0);
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        if (strcmp(argv[1], shapes[i].name) == 0) {
            shapes[i].make();
            return 0;
        }
    }
    return 2;
}
