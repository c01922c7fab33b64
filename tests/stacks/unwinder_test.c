/* Our walk against libgcc's, in code that has no frame pointers. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <ucontext.h>
#include <unwind.h>

#include "stacks/unwinder.h"
#include "tests/support/harness.h"

#define FRAME __attribute__((noinline, noclone)) static
#define NO_TAIL_CALL() __asm__ volatile("" ::: "memory")

static arena memory = {.limit = 1 << 20};
static module_registry modules = {.memory = &memory};
static rule_cache rules;
static __thread known_stack known;

static stack_key ours;
static uintptr_t theirs[2 * MAX_FRAMES];
static size_t their_depth;

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *context, void *unused) {
    int is_exact = 0;
    uintptr_t pc = _Unwind_GetIPInfo(context, &is_exact);
    if (pc && their_depth < COUNT(theirs)) {
        theirs[their_depth++] = pc - !is_exact;
    }
    return _URC_NO_REASON;
}

FRAME void take_both(void) {
    their_depth = 0;
    unwind_stack(&rules, &modules, &known, (uintptr_t)__builtin_return_address(0), &ours, NULL);
    _Unwind_Backtrace(note_frame, NULL);
    NO_TAIL_CALL();
}

/* libgcc also has the frame of take_both, and `extra` more at the bottom. */
static void assert_same_frames(size_t extra) {
    assert_int_equal(ours.depth + 1 + extra, their_depth);
    for (size_t i = 0; i < ours.depth; i++) {
        code_object object;
        assert_true(code_object_find(theirs[i + 1], &object));
        assert_int_equal(ours.frames[i].address, theirs[i + 1] - object.bias);
        assert_int_equal(ours.frames[i].module_id, module_registry_note(&modules, &object));
    }
}

static void assert_whole_and_same(void) {
    assert_false(ours.is_cut);
    assert_same_frames(0);
}

FRAME void recurse(int depth) {
    if (depth == 0) {
        take_both();
    } else {
        recurse(depth - 1);
    }
    NO_TAIL_CALL();
}

static void plain_calls_with_and_without_cached_rules(void **state) {
    for (int i = 0; i < 2; i++) {
        recurse(20);
        assert_whole_and_same();
    }
    code_object object;
    assert_true(code_object_find((uintptr_t)recurse, &object));
    assert_int_equal(ours.frames[0].function_start, (uintptr_t)recurse - object.bias);
}

static void a_stack_past_the_depth_cap_is_marked_as_cut(void **state) {
    recurse(MAX_FRAMES);
    assert_true(ours.is_cut);
    assert_int_equal(ours.depth, MAX_FRAMES);
    assert_same_frames(their_depth - 1 - MAX_FRAMES);
}

static int compare_and_take(const void *a, const void *b) {
    take_both();
    return *(const int *)a - *(const int *)b;
}

static void through_the_c_library(void **state) {
    int numbers[] = {5, 3, 8, 1, 9, 2, 7};
    qsort(numbers, COUNT(numbers), sizeof *numbers, compare_and_take);
    assert_whole_and_same();
}

FRAME void with_realigned_and_growing_frame(size_t size) {
    _Alignas(256) volatile char aligned[256];
    volatile char *grown = __builtin_alloca(size);
    __asm__ volatile("" : : "r"(aligned), "r"(grown) : "memory");
    recurse(2);
    NO_TAIL_CALL();
}

static void through_a_realigned_frame(void **state) {
    with_realigned_and_growing_frame(100000);
    assert_whole_and_same();
}

static void on_signal(int number) {
    recurse(1);
    NO_TAIL_CALL();
}

static void through_a_signal_handler_on_either_stack(void **state) {
    static char alternate[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = sizeof alternate}, NULL);
    for (int i = 0; i < 2; i++) {
        sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = i * SA_ONSTACK},
                  NULL);
        raise(SIGUSR1);
        assert_whole_and_same();
    }
}

static void *thread_body(void *unused) {
    recurse(3);
    return unused;
}

static void on_another_thread(void **state) {
    pthread_t thread;
    pthread_create(&thread, NULL, thread_body, NULL);
    pthread_join(thread, NULL);
    assert_whole_and_same();
}

static void coroutine_body(void) {
    with_realigned_and_growing_frame(10000);
    NO_TAIL_CALL();
}

static void on_a_coroutine(void **state) {
    static char stack[1 << 17];
    ucontext_t home;
    ucontext_t coroutine;
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    coroutine.uc_link = &home;
    makecontext(&coroutine, coroutine_body, 0);
    swapcontext(&home, &coroutine);
    assert_false(ours.is_cut);
    assert_same_frames(1);
}

/* All call their first argument. One has no unwind data but a frame pointer, as generated code
 * does. The second's data says that its frame lies at its second argument. */
void call_with_frame_pointer(void (*function)(void));
void call_with_wrong_rule(void (*function)(void), uintptr_t frame);
void call_with_signed_return(void (*function)(void));

#ifdef __aarch64__
__asm__(".text; .balign 4\n"
        "call_with_frame_pointer: stp x29, x30, [sp, -48]!; mov x29, sp; blr x0\n"
        "ldp x29, x30, [sp], 48; ret\n"
        "call_with_wrong_rule: .cfi_startproc; stp x29, x30, [sp, -16]!; mov x29, x1\n"
        ".cfi_def_cfa x29, 16; .cfi_offset x30, -8; blr x0; ldp x29, x30, [sp], 16; ret\n"
        ".cfi_endproc\n"
        "call_with_signed_return: .cfi_startproc; hint 25; .cfi_escape 0x2d\n"
        "sub sp, sp, 368; .cfi_def_cfa_offset 368; str x30, [sp, 8]; .cfi_offset x30, -360\n"
        "blr x0; ldr x30, [sp, 8]; add sp, sp, 368; hint 29; ret; .cfi_endproc\n");
#else
__asm__(".text\n"
        "call_with_frame_pointer: push %rbp; mov %rsp, %rbp; call *%rdi; pop %rbp; ret\n"
        "call_with_wrong_rule: .cfi_startproc; push %rbp; mov %rsi, %rbp; .cfi_def_cfa %rbp, 16\n"
        "call *%rdi; pop %rbp; ret; .cfi_endproc\n"
        "call_with_signed_return: .cfi_startproc; .cfi_escape 0x2d; sub $5768, %rsp\n"
        ".cfi_def_cfa_offset 5776; call *%rdi; add $5768, %rsp; ret; .cfi_endproc\n");
#endif

static void *volatile keep_frame_pointer; /* on aarch64, the walk goes on from it */

FRAME void take_ours(void) {
    unwind_stack(&rules, &modules, &known, (uintptr_t)__builtin_return_address(0), &ours, NULL);
    NO_TAIL_CALL();
}

/* One operand in its unwind data has the same byte as the mark of signing. */
static void through_a_function_that_signs_its_return_address(void **state) {
    take_ours();
    uint32_t depth = ours.depth;
    call_with_signed_return(take_ours);
    assert_false(ours.is_cut);
    assert_int_equal(ours.depth, depth + 1);
}

static void through_code_without_unwind_data(void **state) {
    keep_frame_pointer = __builtin_frame_address(0);
    take_ours();
    uint32_t depth = ours.depth;
    call_with_frame_pointer(take_ours);
    assert_false(ours.is_cut);
    assert_int_equal(ours.depth, depth + 1);
}

static void wrong_unwind_data_cuts_the_stack_and_does_not_fault(void **state) {
    const uintptr_t frames[] = {0, 4097, UINTPTR_MAX - 63, (UINT64_C(1) << 47) - 4096};
    for (size_t i = 0; i < COUNT(frames); i++) {
        call_with_wrong_rule(take_ours, frames[i]);
        assert_true(ours.is_cut);
        assert_int_equal(ours.depth, 1);
    }
}

int main(void) {
    rule_cache_load_learner(&rules);
    module_registry_pin(&modules);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_calls_with_and_without_cached_rules),
        cmocka_unit_test(a_stack_past_the_depth_cap_is_marked_as_cut),
        cmocka_unit_test(through_the_c_library),
        cmocka_unit_test(through_a_realigned_frame),
        cmocka_unit_test(through_a_signal_handler_on_either_stack),
        cmocka_unit_test(on_another_thread),
        cmocka_unit_test(on_a_coroutine),
        cmocka_unit_test(through_a_function_that_signs_its_return_address),
        cmocka_unit_test(through_code_without_unwind_data),
        cmocka_unit_test(wrong_unwind_data_cuts_the_stack_and_does_not_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
