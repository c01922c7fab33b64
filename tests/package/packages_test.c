/* The .deb and the tarball, and a project that finds tenure through CMake. */
#include "tests/package/user.h"

#define MAKE_DEB "$ROOT/packaging/deb/build.sh $ROOT/dist.tar ."
#define MAKE_TARBALL "$ROOT/packaging/tarball.sh $ROOT/dist.tar ."

static const char *version(void) {
    return output_of("$TENURE --version | grep -xE 'tenure [0-9]+\\.[0-9]+\\.[0-9]+' | "
                     "cut -d' ' -f2 | tr -d '\\n'");
}

static void lintian_has_no_warning_for_the_deb(void **state) {
    assert_string_equal(output_of("lintian --fail-on error,warning $(" MAKE_DEB ")"), "");
}

static void the_deb_s_files_work_and_name_only_usr(void **state) {
    output_of("dpkg-deb --extract $(" MAKE_DEB ") root");
    assert_finds_a_leak("root/usr/bin/tenure");
    assert_string_equal(output_of("dpkg-deb --field *.deb Version"), text("%s\n", version()));
    assert_contains(output_of("dpkg-deb --field *.deb Depends"), "libunwind8");
    assert_contains(output_of("dpkg-deb --field *.deb Depends"), "libdw1");
    assert_string_equal(output_of("PKG_CONFIG_PATH=root/usr/lib/x86_64-linux-gnu/pkgconfig "
                                  "pkg-config --cflags --libs tenure-lua | xargs"),
                        "-ltenure_lua -ltenure\n");
}

static void the_tarball_works_wherever_it_is_unpacked(void **state) {
    output_of("tar -xf $(" MAKE_TARBALL ") && mv tenure-%s-linux-x86_64 moved", version());
    assert_finds_a_leak("moved/bin/tenure");
    output_of("export PKG_CONFIG_PATH=$PWD/moved/lib/pkgconfig; "
              "pkg-config --exact-version %s tenure tenure-{boehm,lua,reader} && "
              "cc $ROOT/examples/pool.c $(pkg-config --cflags --libs tenure)",
              version());
    assert_pool_records("./a.out");
}

#define CONFIGURE "cmake -B build -DCMAKE_PREFIX_PATH=$PWD/prefix"

static void cmake_links_each_library(void **state) {
    install_in("prefix");
    copy_from_manual("CMakeLists.txt");
    output_of(
        "cp $ROOT/examples/{pool,list_samples}.c $ROOT/tests/programs/{collected,lua_host}.c . "
        "&& cat >>CMakeLists.txt <<END\n"
        "find_package(tenure %s EXACT REQUIRED)\n"
        "add_executable(static pool.c)\n"
        "target_link_libraries(static tenure::static)\n"
        "add_executable(reader list_samples.c)\n"
        "target_link_libraries(reader tenure::reader)\n"
        "add_executable(boehm collected.c)\n"
        "target_compile_definitions(boehm PRIVATE LINKS_TENURE)\n"
        "target_link_libraries(boehm tenure::boehm gc)\n"
        "add_executable(lua lua_host.c)\n"
        "target_compile_options(lua PRIVATE $(pkg-config --cflags lua5.4))\n"
        "target_link_libraries(lua tenure::lua lua5.4)\n"
        "END\n" CONFIGURE " && cmake --build build",
        version());
    assert_pool_records("build/pool");
    assert_pool_records("build/static");
    assert_contains(output_of("ldd build/pool"), "prefix/lib/libtenure.so.0");
    assert_lacks(output_of("ldd build/static"), "libtenure");
    assert_contains(output_of("build/reader $ROOT/tests/recordings/format-1.jfr"),
                    "keep_small_blocks");
    output_of("TENURE_OPTIONS=directory=boehm build/boehm entry-points");
    assert_contains(output_of("$TENURE report --json boehm"), "\"boehm\"");
    output_of("TENURE_OPTIONS=directory=lua,interval=1 build/lua");
    assert_contains(output_of("$TENURE report --json lua"), "keep_text");
}

static bool cmake_accepts(const char *wanted) {
    return run("rm -rf build; printf '%%s\\n' 'cmake_minimum_required(VERSION 3.19)' "
               "'project(app NONE)' 'find_package(tenure %s REQUIRED)' >CMakeLists.txt; " CONFIGURE,
               wanted)
               .status == 0;
}

static void cmake_refuses_a_version_that_it_does_not_have(void **state) {
    install_in("prefix");
    assert_true(cmake_accepts(""));
    assert_true(cmake_accepts(text("0...%s", version())));
    assert_false(cmake_accepts(text("0...<%s", version())));
    assert_false(cmake_accepts(text("%s.1", version())));
    assert_false(cmake_accepts("99"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(lintian_has_no_warning_for_the_deb),
        TEST(the_deb_s_files_work_and_name_only_usr),
        TEST(the_tarball_works_wherever_it_is_unpacked),
        TEST(cmake_links_each_library),
        TEST(cmake_refuses_a_version_that_it_does_not_have),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
