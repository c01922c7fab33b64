/* Compiled by the test of symbols in several ways. The test knows this file's line numbers. */
#include <stdlib.h>

void *volatile kept;

static inline __attribute__((always_inline)) void inlined_helper(void) {
    kept = malloc(3000);
}

__attribute__((noinline)) void exported_before(void) {
    kept = NULL;
}

__attribute__((noinline)) static void hidden_function(void) {
    inlined_helper();
}

/* Named as rustc would name them, in its two manglings. */
void rust_legacy(void) __asm__("_ZN4shop6basket3add17h0123456789abcdefE");
void rust_v0(void) __asm__("_RNvNtCs1234_4shop6basket6remove");
void rust_wrapper(void) __asm__("_ZN5alloc7raw_vec11finish_grow17hfedcba9876543210E");

__attribute__((noinline)) void rust_wrapper(void) {
    kept = malloc(20);
}

__attribute__((noinline)) void rust_legacy(void) {
    rust_wrapper();
    kept = NULL;
}

__attribute__((noinline)) void rust_v0(void) {
    kept = malloc(10);
}

int main(void) {
    exported_before();
    hidden_function();
    rust_legacy();
    rust_v0();
    return 0;
}
