/* Heaps of many shapes, one for each argument. Sites are named for what must be found of them. */
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>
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

#ifdef __aarch64__
#define IN_PAUSE "73 " /* ppoll */
#else
#define IN_PAUSE "34 "
#endif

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
    lose(10, 50);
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

__attribute__((always_inline)) static inline void wait_with(node *head) {
    /* Wipes the traces that the calls above have left, and waits with the list in one register. */
#ifdef __aarch64__
    register node *kept __asm__("x19") = head;
    __asm__ volatile("sub x0, sp, 32768; 1: str xzr, [x0], 8; cmp sp, x0; b.ne 1b;"
                     "2: mov x0, 0; mov x1, 0; mov x2, 0; mov x3, 0; mov x4, 0; mov x5, 0;"
                     "mov x8, 73; svc 0; b 2b" ::"r"(kept));
#else
    __asm__ volatile("lea -32768(%%rsp), %%rdi; mov $32768, %%ecx; xor %%eax, %%eax; rep stosb;"
                     "xor %%esi, %%esi; xor %%edx, %%edx; xor %%r8d, %%r8d; xor %%r9d, %%r9d; xor "
                     "%%r10d, %%r10d;"
                     "1: mov $34, %%eax; syscall; jmp 1b" ::"b"(head));
#endif
}

static void *wait_with_register(void *unused) {
    for (int i = 0; i < 50; i++) {
        lost(80);
        __asm__ volatile("");
    }
    node *head = list_of(held, 100);
    say_ready();
    wait_with(head);
    return NULL;
}

static void in_a_register(void) {
    start_and_await(wait_with_register, IN_PAUSE);
}

static void *take_into_register(void *unused) {
    node *head = g_kept;
    g_kept = NULL;
    say_ready();
    wait_with(head);
    return NULL;
}

static void handed_to_a_register(void) {
    g_kept = list_of(held, 100);
    start_and_await(take_into_register, IN_PAUSE);
}

SITE void hold_across(void (*call)(void)) {
    void *volatile on_stack = held(100);
    call();
    free(on_stack);
}

static void leave_at_once(void) {
    _exit(0);
}

static void terminate(void) {
    raise(SIGTERM);
}

static void on_a_signal_stack(void) {
    char stack[65536];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(
        SIGTERM,
        &(struct sigaction){.sa_handler = (void (*)(int))leave_at_once, .sa_flags = SA_ONSTACK},
        NULL);
    hold_across(terminate);
}

static ucontext_t coroutine;

static void enter_coroutine(void) {
    setcontext(&coroutine);
}

static void in_a_coroutine(void) {
    char stack[65536];
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&coroutine, leave_at_once, 0);
    hold_across(enter_coroutine);
}

static void hold_and_leave(void) {
    hold_across(leave_at_once);
}

static void in_an_exit_handler(void) {
    atexit(hold_and_leave);
}

static void in_a_shared_file(void) {
    int file = open("shared", O_RDWR | O_CREAT, 0600);
    posix_fallocate(file, 0, 4096);
    void **page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    *page = held(100);
    mprotect(page, 4096, PROT_READ);
}

static void *publish_stack(void *unused) {
    void *table[1] = {0};
    g_kept = table;
    say_ready();
    for (;;) {
        pause();
    }
    return unused;
}

static void on_a_stack_left_by_fork(void) {
    start_and_await(publish_stack, IN_PAUSE);
    if (fork() == 0) {
        *(void **)g_kept = held(100);
    }
    wait(NULL);
}

/* Says which came first, the search or the exit handlers. */
static void look_for_search(void) {
    execl("/bin/sh", "sh", "-c", "ls recording/*/*-paths.jfr", NULL);
}

static void exit_beside_a_thread(void) {
    atexit(look_for_search);
    start_and_await(publish_stack, IN_PAUSE);
}

static void like_sizes(void) {
    node *third = calloc(1, sizeof(node));
    node *second = lost(sizeof(node));
    node *first = list_of(lost, 2);
    g_kept = first;
    first->next->next = second;
    second->next = third;
    third->next = held(5000);
}

static void stale_pointers(void) {
    node *head = g_kept = list_of(held, 500);
    g_static[0] = head->next->next->next->payload;
    g_static[1] = head->next;
    g_static[2] = head->payload;
    g_static[3] = head;
}

void *volatile g_alias;

static void two_globals(void) {
    g_alias = g_kept = list_of(held, 500);
}

static void two_lists(void) {
    g_kept = list_of(held, 300);
    g_alias = list_of(held, 200);
}

/* Standard output's buffer is a block that once listed the nodes. */
static void reused_buffer(void) {
    enum { BUFFER_SIZE = 4096 };
    node *each = g_kept = list_of(held, 500);
    node *volatile *listing = malloc(BUFFER_SIZE);
    for (size_t i = 8; each; each = each->next) {
        listing[i++] = each;
    }
    setvbuf(stdout, (char *)listing, _IOFBF, BUFFER_SIZE);
}

static void filtered(void) {
    struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone, 0, 1),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    g_kept = held(100);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules});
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

static void droppable(void) {
    enum { DROPPABLE = 8 };
    if (mmap(NULL, 1, PROT_READ | PROT_WRITE, DROPPABLE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED) {
        fputs("nothing is droppable\n", stderr);
    }
    lose(4, 64);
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
                  SHAPE(handed_to_a_register),
                  SHAPE(on_a_signal_stack),
                  SHAPE(in_a_coroutine),
                  SHAPE(in_an_exit_handler),
                  SHAPE(in_a_shared_file),
                  SHAPE(on_a_stack_left_by_fork),
                  SHAPE(exit_beside_a_thread),
                  SHAPE(like_sizes),
                  SHAPE(stale_pointers),
                  SHAPE(two_globals),
                  SHAPE(two_lists),
                  SHAPE(reused_buffer),
                  SHAPE(filtered),
                  SHAPE(protected_pages),
                  SHAPE(not_inherited),
                  SHAPE(wiped),
                  SHAPE(droppable),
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
