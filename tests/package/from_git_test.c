/* Builds from a git URL: by the scripts in a clone, and as part of another Bazel workspace. */
#include "tests/package/user.h"

static void a_clone_installs_and_packages_with_clang(void **state) {
    clone_source();
    output_of(IN_SCRATCH
              "export CC=clang; umask 077; clone/scripts/install --prefix='~/my tools' && "
              "clone/scripts/package -o out");
    output_of("chmod -R u+w cache && rm -r clone cache && mv 'my tools' moved");
    assert_contains(output_of("readelf -p .comment moved/lib/libtenure.so.0"), "clang");
    assert_finds_a_leak("moved/bin/tenure");
    output_of("dpkg-deb --extract out/*.deb deb && tar -xf out/*.tar.gz && mv tenure-* unpacked");
    assert_finds_a_leak("unpacked/bin/tenure");
    assert_finds_a_leak("deb/usr/bin/tenure");
}

static void another_workspace_depends_on_it(void **state) {
    publish_source();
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

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_clone_installs_and_packages_with_clang),
        TEST(another_workspace_depends_on_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
