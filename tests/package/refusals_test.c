/* What the scripts and the build refuse before they compile anything. */
#include "tests/package/user.h"

/* With a uname and a getconf that describe that platform. */
static outcome run_on(const char *system, const char *processor, const char *libc,
                      const char *command) {
    return run("mkdir -p fake && echo '[ $1 = -s ] && echo %s || echo %s' >fake/uname && "
               "echo '[ $1 = LONG_BIT ] && echo 64 || %s' >fake/getconf && chmod +x fake/* && "
               "PATH=$PWD/fake:$PATH && %s",
               system, processor, libc, command);
}

static void another_platform_is_refused_at_once(void **state) {
    clone_source();
    const char *check = "clone/bazel/check_platform.sh";
    assert_int_equal(run_on("Linux", "x86_64", "echo glibc 2.28", check).status, 0);
    assert_int_equal(run_on("Linux", "aarch64", "echo glibc 2.41", check).status, 0);
    assert_refused(run_on("Linux", "x86_64", "echo glibc 2.27", check), 1, "with glibc 2.27");
    assert_refused(run_on("Linux", "x86_64", "echo glibc 2.9", check), 1, "with glibc 2.9");
    assert_refused(run_on("Linux", "x86_64", "false", "clone/scripts/demo"), 1, "another C");
    assert_refused(run_on("Darwin", "x86_64", "false", "clone/scripts/test"), 1, "Darwin");
    assert_refused(
        run_on("Linux", "riscv64", "echo glibc 2.36", "clone/scripts/install --prefix p"), 1,
        "this is Linux on riscv64");
    outcome built = run_on("Linux", "x86_64", "echo glibc 2.17",
                           IN_SCRATCH "cd clone && bazel --batch build //:dist_tree");
    assert_contains(built.err, "tenure needs Linux on x86-64 or aarch64, with glibc 2.28 or later");
    assert_int_not_equal(built.status, 0);
}

static void a_wrong_folder_is_refused_before_the_build(void **state) {
    clone_source();
    assert_refused(run("clone/scripts/install"), 2, "Usage: scripts/install --prefix DIR");
    assert_refused(run("clone/scripts/package -o ''"), 2, "Usage: scripts/package -o DIR");
    assert_refused(run("touch file; clone/scripts/package -o file/out"), 1, "Not a directory");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(another_platform_is_refused_at_once),
        TEST(a_wrong_folder_is_refused_before_the_build),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
