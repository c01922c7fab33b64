/* Builds from a git URL: by the scripts in a clone, and as part of another Bazel workspace. */
#include "tests/package/user.h"

/* Inside a test, Bazel keeps its files in TEST_TMPDIR. */
#define IN_SCRATCH "export TEST_TMPDIR=$PWD/cache HOME=$PWD; "

/* A repository in origin/, of the source as it is now, committed or not. */
static void publish(void) {
    output_of("git init -q -b main origin && cd origin && "
              "git --work-tree=\"$(dirname \"$(realpath $ROOT/WORKSPACE)\")\" add -A && "
              "git -c user.name=test -c user.email= -c commit.gpgsign=false commit -qm source");
}

static void clone_source(void) {
    publish();
    output_of("git clone -q file://$PWD/origin clone");
}

static void a_clone_installs_and_packages_with_clang(void **state) {
    clone_source();
    output_of(IN_SCRATCH
              "export CC=clang; umask 077; clone/scripts/install --prefix='~/my tools' && "
              "clone/scripts/package -o out");
    output_of("chmod -R u+w cache && rm -r clone cache && mv 'my tools' moved");
    assert_contains(output_of("readelf -p .comment moved/lib/libtenure.so.0"), "clang");
    assert_finds_a_leak("moved/bin/tenure");
    output_of("dpkg-deb --extract out/*.deb deb && tar -xf out/*.tar.gz && diff -r tenure-* moved");
    assert_finds_a_leak("deb/usr/bin/tenure");
}

static void another_workspace_depends_on_it(void **state) {
    publish();
    copy_from_manual("WORKSPACE");
    copy_from_manual("BUILD");
    output_of("sed -i \"s|/path/to/tenure|$PWD/origin|\" WORKSPACE && mkdir app && "
              "sed 's/pool/list_samples/g; s/:tenure/&_reader/' BUILD | cat BUILD - >app/BUILD && "
              "cp WORKSPACE $ROOT/examples/{pool,list_samples}.c app");
    output_of(IN_SCRATCH "cd app && bazel --batch build --experimental_repository_disable_download "
                         "--nosandbox_debug --strip=never :all");
    assert_pool_records("app/bazel-bin/pool");
    assert_contains(output_of("app/bazel-bin/list_samples recording"), "handle_message");
}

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
    assert_int_equal(run_on("Linux", "x86_64", "echo glibc 2.35", check).status, 0);
    assert_int_equal(run_on("Linux", "x86_64", "echo glibc 2.41", check).status, 0);
    assert_refused(run_on("Linux", "x86_64", "echo glibc 2.34", check), 1, "with glibc 2.34");
    assert_refused(run_on("Linux", "x86_64", "echo glibc 2.28", check), 1, "with glibc 2.28");
    assert_refused(run_on("Linux", "x86_64", "false", "clone/scripts/demo"), 1, "another C");
    assert_refused(run_on("Darwin", "x86_64", "false", "clone/scripts/test"), 1, "Darwin");
    assert_refused(
        run_on("Linux", "aarch64", "echo glibc 2.36", "clone/scripts/install --prefix p"), 1,
        "this is Linux on aarch64");
    outcome built = run_on("Linux", "x86_64", "echo glibc 2.31",
                           IN_SCRATCH "cd clone && bazel --batch build //:dist_tree");
    assert_contains(built.err, "tenure needs Linux on x86-64 with glibc 2.35 or later");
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
        TEST(a_clone_installs_and_packages_with_clang),
        TEST(another_workspace_depends_on_it),
        TEST(another_platform_is_refused_at_once),
        TEST(a_wrong_folder_is_refused_before_the_build),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
