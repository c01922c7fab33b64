/* Programs that cannot be recorded still run, and `tenure run` says why. */
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "tests/real/both_forms.h"

#define AS_NOBODY "setpriv --reuid nobody --regid nogroup --clear-groups "

enum { GREETER_STATUS = 7 };

static const char *const forms[] = {EVERY_FEATURE, PRODUCTION};

static void build_greeter(const char *flags) {
    output_of("cc %s -o greeter " PROGRAMS "greeter.c", flags);
}

static void assert_explained(const char *prefix, const char *program, const char *cause) {
    for (size_t i = 0; i < COUNT(forms); i++) {
        outcome result = run("%s $TENURE run %s -- %s", prefix, forms[i], program);
        assert_refused(result, GREETER_STATUS, cause);
        assert_string_equal(result.out, "ran\n");
    }
}

static void assert_recorded(const char *prefix, const char *program) {
    outcome result = run("rm -rf recording; %s $TENURE run -o recording -- %s", prefix, program);
    assert_int_equal(result.status, GREETER_STATUS);
    assert_lacks(result.err, "not recording");
    assert_true(number_of(only_process_in("recording"), "allocated_bytes") > 0);
}

static void a_static_program_is_explained(void **state) {
    build_greeter("-static");
    assert_explained("", "./greeter", "not recording ./greeter: it is statically linked");
    build_greeter("-static-pie -s");
    assert_explained("", "./greeter", "it is statically linked");
}

static void a_gate_does_not_pass_a_program_that_it_cannot_check(void **state) {
    build_greeter("-fsanitize=address");
    outcome result = run("$TENURE run --fail-on lost ./greeter");
    assert_int_equal(result.status, 125);
    assert_contains(result.err, "--fail-on would have nothing to check");
    assert_string_equal(result.out, "");
}

static void a_static_program_s_children_are_recorded(void **state) {
    build_greeter("-static");
    outcome result = run("$TENURE run -o recording ./greeter exec ls");
    assert_contains(result.err, "only its children can be recorded");
    assert_contains(result.err, "ls (pid");
    assert_string_equal(string_of(item_of(report_on("recording"), "escaped", 0), "cause"),
                        "static");
}

static void the_program_is_found_as_exec_finds_it(void **state) {
    build_greeter("-static");
    output_of("mkdir -p folder/greeter plain bin; touch plain/greeter; cp greeter bin");
    assert_explained("PATH=missing:folder:plain:bin", "greeter",
                     "not recording greeter: bin/greeter is statically linked");
    assert_explained("PATH=plain::bin", "greeter", "./greeter is statically linked");
    build_greeter("");
    assert_recorded("PATH=.:bin", "greeter");
}

static void a_script_is_judged_by_its_interpreter(void **state) {
    build_greeter("-static");
    output_of("echo '#! ./greeter -x' >script; echo '#!./loop' >loop; chmod +x script loop");
    assert_explained("", "./script", "not recording ./script: ./greeter is statically linked");
    assert_refused(run("$TENURE run ./loop"), 126, "cannot run ./loop");
}

static void the_loader_is_not_taken_for_a_static_program(void **state) {
    build_greeter("");
    assert_recorded("", "/lib64/ld-linux-x86-64.so.2 ./greeter");
}

static void a_sanitized_program_is_explained(void **state) {
    const char *flags[] = {
        "address", "thread", "leak", "address -static-libasan -s", "thread -static-libtsan -s",
    };
    for (size_t i = 0; i < COUNT(flags); i++) {
        build_greeter(text("-fsanitize=%s", flags[i]));
        assert_explained("", "./greeter", "it is built with a sanitizer");
    }
}

static void a_sanitizer_that_leaves_malloc_alone_is_no_obstacle(void **state) {
    build_greeter("-fsanitize=undefined");
    assert_recorded("", "./greeter");
    build_greeter("-fsanitize=undefined -static-libubsan");
    assert_recorded("", "./greeter");
}

/* Here it is the preloaded library that must notice. */
static void a_sanitized_child_runs_unrecorded(void **state) {
    const char *flags[] = {
        "address", "thread", "leak", "address -static-libasan", "thread -static-libtsan",
    };
    for (size_t i = 0; i < COUNT(flags); i++) {
        build_greeter(text("-fsanitize=%s", flags[i]));
        outcome result = run("$TENURE run --no-report env ./greeter");
        assert_refused(result, GREETER_STATUS, "built with a sanitizer");
        assert_string_equal(result.out, "ran\n");
    }
}

static void a_program_for_another_loader_is_explained(void **state) {
    output_of("ln -s /lib64/ld-linux-x86-64.so.2 ld-musl-x86_64.so.1");
    build_greeter("-Wl,--dynamic-linker=ld-musl-x86_64.so.1");
    assert_explained("", "./greeter", "it is built for musl");
    assert_explained("", "./ld-musl-x86_64.so.1 ./greeter", "it is built for musl");

    /* Not every kernel runs this one, so its status is not checked. */
    output_of("echo '.globl _start; _start: mov $1, %%eax; int $0x80' | as --32 && "
              "ld -m elf_i386 -o narrow a.out");
    assert_contains(run("$TENURE run ./narrow").err, "it is not built for x86-64");
}

static void a_damaged_program_gets_no_false_cause(void **state) {
    build_greeter("");
    const int sizes[] = {0, 4, 64, 130, 700, 4096};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        outcome result =
            run("head -c %d greeter >cut; chmod +x cut; $TENURE run --no-report ./cut", sizes[i]);
        assert_lacks(result.err, "not recording");
        assert_int_equal(result.status, run("env ./cut").status);
    }
}

static void set_uid_to_the_same_user_is_no_obstacle(void **state) {
    build_greeter("");
    output_of("chmod u+s greeter");
    assert_recorded("", "./greeter");
}

/* Only root can give a file away, and the system must honour its mode. */
static void build_greeter_that_can_gain_privileges(void) {
    struct statvfs mount;
    assert_int_equal(statvfs(".", &mount), 0);
    if (geteuid() != 0 || mount.f_flag & ST_NOSUID || prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0)) {
        skip();
    }
    build_greeter("");
}

static void a_set_uid_or_set_gid_program_is_explained(void **state) {
    build_greeter_that_can_gain_privileges();
    output_of("chown nobody:nogroup greeter; chmod u+s greeter");
    assert_explained("", "./greeter", "it is set-uid to another user");
    assert_recorded("setpriv --no-new-privs", "./greeter");
    output_of("chmod u-s,g+s greeter");
    assert_explained("", "./greeter", "it is set-gid to another group");
}

static void a_program_with_capabilities_is_explained(void **state) {
    build_greeter_that_can_gain_privileges();
    install_in("tenure");
    setenv("TENURE", "tenure/bin/tenure", 1);
    output_of("chown nobody .; /usr/sbin/setcap cap_net_bind_service=p greeter");
    assert_explained(AS_NOBODY, "./greeter", "it has file capabilities");
    assert_recorded("", "./greeter"); /* root gains nothing by them */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_static_program_is_explained),
        TEST(a_gate_does_not_pass_a_program_that_it_cannot_check),
        TEST(a_static_program_s_children_are_recorded),
        TEST(the_program_is_found_as_exec_finds_it),
        TEST(a_script_is_judged_by_its_interpreter),
        TEST(the_loader_is_not_taken_for_a_static_program),
        TEST(a_sanitized_program_is_explained),
        TEST(a_sanitizer_that_leaves_malloc_alone_is_no_obstacle),
        TEST(a_sanitized_child_runs_unrecorded),
        TEST(a_program_for_another_loader_is_explained),
        TEST(a_damaged_program_gets_no_false_cause),
        TEST(set_uid_to_the_same_user_is_no_obstacle),
        TEST(a_set_uid_or_set_gid_program_is_explained),
        TEST(a_program_with_capabilities_is_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
