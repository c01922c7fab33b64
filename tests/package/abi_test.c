/* The libraries' binary interface, against packaging/abi/baseline. */
#include "tests/support/harness.h"

#define ABI "$ROOT/packaging/abi/"

static void describe(const char *prefix, const char *folder) {
    output_of("mkdir -p %s && " ABI "describe.sh %s %s", folder, prefix, folder);
}

static void the_libraries_keep_to_the_baseline(void **state) {
    install_in("prefix");
    describe("prefix", "now");
    outcome result = run(ABI "compare.sh " ABI "baseline now");
    if (result.status != 0) {
        fail_msg("%s%sIf that is meant, run scripts/abi-baseline.", result.out, result.err);
    }
    assert_string_equal(output_of("ls now"), output_of("ls " ABI "baseline"));
}

static void the_baseline_has_the_public_structs_and_no_other(void **state) {
    const char *laid_out =
        "cat " ABI "baseline/*.abi | "
        "sed -n \"s/.*<class-decl name='\\([^']*\\)' size-in.*/\\1/p\" | sort -u";
    const char *public =
        "sed -n 's/^typedef struct \\(.*\\) {.*/\\1/p' $ROOT/dist/include/* | sort";
    assert_string_equal(output_of("%s", laid_out), output_of("%s", public));
    assert_string_equal(run("grep \"path='/\" " ABI "baseline/*").out, "");
}

/* Builds a small library, and compares it with what it is once sed has applied `edit`. */
static outcome compare_after(const char *edit) {
    const char *edits[] = {"", edit};
    for (size_t i = 0; i < COUNT(edits); i++) {
        output_of("mkdir -p v%zu/{include,lib} && cd v%zu && edit='%s' && "
                  "sed \"$edit\" >include/tenure.h <<END\n"
                  "enum { TENURE_FIRST, TENURE_SECOND };\n"
                  "struct options { long size; int seed; int depth; };\n"
                  "struct heap;\n"
                  "END\n"
                  "sed \"$edit\" >library.c <<END\n"
                  "#include <tenure.h>\n"
                  "struct heap { char hidden; };\n"
                  "int tenure_start(struct options *options) { return options->seed; }\n"
                  "int tenure_close(struct heap *heap) { return heap->hidden; }\n"
                  "END\n"
                  "gcc -g -shared -Iinclude library.c -o lib/libtenure.so.0",
                  i, i, edits[i]);
        describe(text("v%zu", i), text("v%zu/abi", i));
    }
    return run(ABI "compare.sh v0/abi v1/abi");
}

static void a_break_is_named(void **state) {
    const char *breaks[][2] = {
        {"s/int seed/float seed/", "seed"},
        {"s/int seed; int depth/int depth; int seed/", "offset changed"},
        {"/tenure_close/d", "tenure_close"},
        {"s/TENURE_SECOND/TENURE_BETWEEN, &/", "TENURE_SECOND"},
    };
    for (size_t i = 0; i < COUNT(breaks); i++) {
        outcome result = compare_after(breaks[i][0]);
        assert_contains(result.out, breaks[i][1]);
        assert_int_equal(result.status, 1);
    }
}

static void additions_and_private_changes_pass(void **state) {
    assert_int_equal(compare_after("/tenure_close/a void tenure_more(void) {}").status, 0);
    assert_int_equal(compare_after("s/TENURE_SECOND/&, TENURE_THIRD/").status, 0);
    assert_int_equal(compare_after("s/char hidden/long more, hidden/").status, 0);
}

static void only_tenure_s_own_names_have_a_version(void **state) {
    const char *names = "nm -D --defined-only $ROOT/dist/lib/*.so* | awk '$2 ~ /[B-Z]/ {print $3}'";
    assert_contains(output_of("%s", names), "\ntenure_start@@TENURE_0.1\n");
    assert_contains(output_of("%s", names), "\ntenure_set_site@@TENURE_0.2\n");
    assert_string_equal(run("%s | grep tenure | grep -v @TENURE_", names).out, "");
    assert_string_equal(run("%s | grep -v tenure | grep @", names).out, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_libraries_keep_to_the_baseline),
        TEST(the_baseline_has_the_public_structs_and_no_other),
        TEST(a_break_is_named),
        TEST(additions_and_private_changes_pass),
        TEST(only_tenure_s_own_names_have_a_version),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
