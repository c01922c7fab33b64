/* Small programs with known allocations. Usage: scenarios NAME [ARGUMENT...] */
#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <dlfcn.h>

#define SITE __attribute__((noipa)) static void

void *volatile kept;
static volatile size_t too_big = SIZE_MAX / 2;
static char **arguments;

SITE keep_small_blocks(void) {
    for (int i = 0; i < 10; i++) {
        kept = malloc(100);
    }
}

/* Each allocates 100 blocks of 1,024 bytes, and frees 40. */
#define FORM(name, allocation)           \
    SITE by_##name(void) {               \
        for (int i = 0; i < 100; i++) {  \
            void *block = NULL;          \
            allocation;                  \
            kept = block;                \
            free(i < 40 ? block : NULL); \
        }                                \
    }

static char long_text[1024];

FORM(malloc, block = malloc(1024))
FORM(calloc, block = calloc(4, 256))
FORM(realloc, block = realloc(malloc(16), 1024))
FORM(reallocarray, block = reallocarray(NULL, 4, 256))
FORM(memalign, block = memalign(64, 1024))
FORM(aligned_alloc, block = aligned_alloc(64, 1024))
FORM(posix_memalign, (void)!posix_memalign(&block, 64, 1024))
FORM(valloc, block = valloc(1024))
FORM(strdup, block = strdup(long_text))
FORM(failed_realloc, block = malloc(1024); kept = realloc(block, too_big))

static void every_form(void) {
    memset(long_text, 'x', sizeof long_text - 1);
    by_malloc();
    by_calloc();
    by_realloc();
    by_reallocarray();
    by_memalign();
    by_aligned_alloc();
    by_posix_memalign();
    by_valloc();
    by_strdup();
    by_failed_realloc();
}

SITE odd_sizes(void) {
    kept = pvalloc(1);
    kept = realloc(malloc(50), 0);
    kept = malloc(too_big);
    kept = malloc(1);
    printf("%zu\n", (size_t)getpagesize() + malloc_usable_size(kept));
}

static void print_thread_count(void) {
    struct stat tasks;
    stat("/proc/self/task", &tasks);
    printf("%d\n", (int)tasks.st_nlink - 2);
}

static void *wait_for_ever(void *unused) {
    pause();
    return unused;
}

static void count_threads(void) {
    for (int i = 0; i < 100; i++) {
        free(kept = malloc(1 << 20));
        usleep(100);
    }
    print_thread_count();
    pthread_t thread;
    pthread_create(&thread, NULL, wait_for_ever, NULL);
    print_thread_count();
}

/* It looks like a program until the kernel has tried it. */
static void fail_to_exec(void) {
    close(creat("empty", 0700));
    execl("empty", "no program", (char *)NULL);
}

static void fork_and_exec(void) {
    keep_small_blocks();
    if (fork() == 0) {
        by_malloc();
        _exit(0);
    }
    wait(NULL);
    fail_to_exec();
    by_calloc();
    execlp(arguments[0], arguments[0], "small", (char *)NULL);
}

static void fail_to_exec_and_die(void) {
    fail_to_exec();
    raise(SIGKILL);
}

static void burst_and_die(void) {
    for (int i = 0; i < 300; i++) {
        kept = malloc(1 << 20);
    }
    raise(SIGKILL);
}

static void leave_quickly(void) {
    keep_small_blocks();
    quick_exit(0);
}

static void become_nobody(void) {
    if (setgid(65534) == 0 && setuid(65534) == 0) {
        keep_small_blocks();
        if (fork() == 0) {
            by_malloc();
        }
        wait(NULL);
    }
}

/* The churn leaves the interval high, and then there is little to sample. */
static void slow_down(void) {
    for (int i = 0; i < 20000; i++) {
        free(kept = malloc(1 << 20));
    }
    for (int i = 0; i < 200; i++) {
        kept = malloc(1500);
        usleep(2500);
    }
}

SITE many_callocs(void) {
    for (int i = 0; i < 50000; i++) {
        kept = calloc(10, 100);
    }
}

static void leave_from_handler(int number) {
    _exit(0);
}

/* The signal comes during a rotation, and so is delivered inside the hook. */
static void leave_during_rotation(void) {
    keep_small_blocks();
    signal(SIGIO, leave_from_handler);
    int folder = open(arguments[2], O_RDONLY);
    if (fcntl(folder, F_NOTIFY, DN_CREATE) != 0) {
        puts("no dnotify");
        exit(0);
    }
    kept = malloc(100 << 20);
    abort();
}

static void stop_unasked(void) {
    ((int (*)(void))dlsym(RTLD_DEFAULT, "tenure_stop"))();
    keep_small_blocks();
}

static void map_directly(void) {
    size_t size = 64 << 20;
    memset(mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, size);
}

static void run_plugin(void) {
    ((void (*)(void))dlsym(dlopen(arguments[2], RTLD_NOW), "every_form"))();
}

/* Until its standard input ends, this allocates if it has an argument, and else is idle. */
static void serve(void) {
    puts("ready");
    fflush(stdout);
    for (struct pollfd input = {0, POLLIN, 0}; poll(&input, 1, arguments[2] ? 1 : -1) == 0;) {
        free(kept = malloc(1 << 20));
    }
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
        {"small", keep_small_blocks},
        {"forms", every_form},
        {"odd-sizes", odd_sizes},
        {"threads", count_threads},
        {"exec", fork_and_exec},
        {"failed-exec", fail_to_exec_and_die},
        {"burst", burst_and_die},
        {"quick-exit", leave_quickly},
        {"nobody", become_nobody},
        {"mmap", map_directly},
        {"slow", slow_down},
        {"callocs", many_callocs},
        {"handler", leave_during_rotation},
        {"stop", stop_unasked},
        {"plugin", run_plugin},
        {"serve", serve},
    };
    arguments = argv;
    for (size_t i = 0; argc > 1 && i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            scenarios[i].run();
            return 0;
        }
    }
    return 2;
}
