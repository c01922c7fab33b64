/* Threads run on stacks from mmap and from malloc. After the join these are the host's again:
   nobody may write to them, or read them once they are protected. */
#include "host.h"

enum { STACK = 256 * 1024, FILLING = 0x5a };

static void *work(void *result) {
    churn(2 * MIB);
    return result;
}

static void run_on(char *stack) {
    pthread_attr_t attributes;
    pthread_t thread;
    CHECK(pthread_attr_init(&attributes) == 0);
    CHECK(pthread_attr_setstack(&attributes, stack, STACK) == 0);
    CHECK(pthread_create(&thread, &attributes, work, stack) == 0);
    CHECK(join_thread(thread) == stack);
    pthread_attr_destroy(&attributes);
}

int main(void) {
    for (int round = 0; round < 3; round++) {
        char *mapped = map_guarded(STACK);
        run_on(mapped);
        CHECK(mprotect(mapped, STACK, PROT_NONE) == 0);

        char *block = malloc(STACK);
        CHECK(block);
        run_on(block);
        memset(block, FILLING, STACK);
        churn_past_checkpoint();
        CHECK(block[0] == FILLING && memcmp(block, block + 1, STACK - 1) == 0);
        free(block);
    }
    return pass();
}
