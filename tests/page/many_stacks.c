/* Far more than a page can hold: a thousand functions with long names, and a deep stack of its own
 * for every block. Usage: many_stacks CHECKPOINTS CHILDREN, under tenure. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FUNCTIONS = 1024, BLOCKS = 10000, CHILD_BLOCKS = 2, DEPTH = 40 };

#define TIMES_4(apply, id) apply(id##0) apply(id##1) apply(id##2) apply(id##3)
#define TIMES_16(apply, id) \
    TIMES_4(apply, id##0) TIMES_4(apply, id##1) TIMES_4(apply, id##2) TIMES_4(apply, id##3)
#define TIMES_64(apply, id) \
    TIMES_16(apply, id##0) TIMES_16(apply, id##1) TIMES_16(apply, id##2) TIMES_16(apply, id##3)
#define TIMES_256(apply, id) \
    TIMES_64(apply, id##0) TIMES_64(apply, id##1) TIMES_64(apply, id##2) TIMES_64(apply, id##3)
#define EACH(apply) TIMES_256(apply, a) TIMES_256(apply, b) TIMES_256(apply, c) TIMES_256(apply, d)

#define NAME(id) a_function_with_a_name_as_long_as_those_that_templates_give_to_theirs_##id

static void (*const functions[FUNCTIONS])(int depth);
static const char *volatile latest;
static void *volatile block;

static void call_any(int depth) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    functions[(state >> 32) % FUNCTIONS](depth);
}

#define DEFINE(id)                                                \
    static void NAME(id)(int depth) {                             \
        depth ? call_any(depth - 1) : (void)(block = malloc(64)); \
        latest = #id;                                             \
    }
#define LISTED(id) NAME(id),

EACH(DEFINE)
static void (*const functions[FUNCTIONS])(int depth) = {EACH(LISTED)};

static void make_blocks(int count) {
    for (int i = 0; i < count; i++) {
        call_any(DEPTH);
    }
}

int main(int argc, char **argv) {
    for (int i = 0; i < atoi(argv[2]); i++) {
        if (fork() == 0) {
            make_blocks(CHILD_BLOCKS);
            return 0;
        }
        wait(NULL);
    }
    int (*rotate)(void) = dlsym(RTLD_DEFAULT, "tenure_rotate");
    make_blocks(BLOCKS);
    for (int i = 0; i < atoi(argv[1]); i++) {
        rotate();
    }
    return 0;
}
