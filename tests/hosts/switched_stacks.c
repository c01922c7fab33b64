/* Allocates on coroutines' stacks, which are unmapped in turn, and in a handler on a signal stack.
   It ends on a coroutine. */
#include "host.h"
#include <ucontext.h>

enum { STACK = 32 * 1024, COROUTINES = 8, TURNS = 4 };

static ucontext_t scheduler, coroutines[COROUTINES];
static int turns, handled;

static void take_turns(int index) {
    for (;;) {
        churn(MIB / 2);
        turns++;
        CHECK(swapcontext(&coroutines[index], &scheduler) == 0);
    }
}

static void finish(int index) {
    churn_past_checkpoint();
    exit(pass());
}

static void prepare(int index, void (*body)(int)) {
    CHECK(getcontext(&coroutines[index]) == 0);
    coroutines[index].uc_stack = (stack_t){.ss_sp = map_guarded(STACK), .ss_size = STACK};
    makecontext(&coroutines[index], (void (*)(void))body, 1, index);
}

static void allocate_in_handler(int signal) {
    stack_t current;
    CHECK(sigaltstack(NULL, &current) == 0 && current.ss_flags == SS_ONSTACK);
    churn_past_checkpoint();
    handled++;
}

int main(void) {
    for (int i = 0; i < COROUTINES; i++) {
        prepare(i, take_turns);
    }
    for (int i = 0; i < COROUTINES * TURNS; i++) {
        ucontext_t *next = &coroutines[i % COROUTINES];
        CHECK(swapcontext(&scheduler, next) == 0);
        if (i >= COROUTINES * (TURNS - 1)) {
            CHECK(munmap(next->uc_stack.ss_sp, STACK) == 0);
        }
    }
    CHECK(turns == COROUTINES * TURNS);

    struct sigaction action = {.sa_handler = allocate_in_handler, .sa_flags = SA_ONSTACK};
    CHECK(sigaltstack(&(stack_t){.ss_sp = map_guarded(STACK), .ss_size = STACK}, NULL) == 0);
    CHECK(sigaction(SIGUSR1, &action, NULL) == 0 && raise(SIGUSR1) == 0 && handled == 1);

    prepare(0, finish);
    setcontext(&coroutines[0]);
    return 1;
}
