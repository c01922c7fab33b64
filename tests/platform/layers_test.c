/* scripts/check-layers, on small trees that each break one rule. */
#include "tests/support/harness.h"

static outcome check_tree(const char *file, const char *line) {
    return run("rm -rf tree; mkdir -p tree/{platform,runtime,core,sampler} && cd tree\n"
               "echo '#include \"runtime/second.h\"' >runtime/first.c\n"
               "echo '%s' >%s && $ROOT/scripts/check-layers .",
               line, file);
}

static void each_rule_refuses_a_line_only_outside_its_folder(void **state) {
    static const struct {
        const char *line, *home, *rule;
    } cases[] = {
        {"__asm__(\"pause\");", "platform/a.c", "processor"},
        {"syscall(SYS_gettid);", "platform/a.c", "system calls"},
        {"return __libc_single_threaded;", "platform/a.h", "libc"},
        {"#include \"sampler/state.h\"", "sampler/a.c", "sampler"},
        {"#include \"runtime/first.h\"", "runtime/third.c", "circle"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_int_equal(check_tree(cases[i].home, cases[i].line).status, 0);
        outcome broken = check_tree("runtime/second.c", cases[i].line);
        assert_int_equal(broken.status, 1);
        assert_contains(broken.err, cases[i].rule);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(each_rule_refuses_a_line_only_outside_its_folder)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
