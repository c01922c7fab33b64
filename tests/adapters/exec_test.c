/* The recording follows a program whatever its environment, or the report says why not. */
#include <string.h>
#include <unistd.h>

#include "tests/support/harness.h"

#define RECORD "rm -rf recording; $TENURE run --no-report -o recording "
#define PROGRAMS "$ROOT/tests/programs/"
#define SERVICE PROGRAMS "scenarios small"
#define LAUNCH PROGRAMS "launcher "

static const char *const launchers[] = {"execve", "execv",  "execvp",      "execvpe",     "execl",
                                        "execle", "execlp", "fexecve",     "execveat",    "syscall",
                                        "fork",   "vfork",  "posix_spawn", "posix_spawnp"};

static size_t recordings_of(const char *command) {
    json_t *report = report_on("recording");
    size_t count = 0;
    for (size_t i = 0; i < size_of(report, "processes"); i++) {
        count += strcmp(string_of(process_in(report, i), "command"), command) == 0;
    }
    return count;
}

static const char *escapes(void) {
    json_t *report = report_on("recording");
    const char *listed = "";
    for (size_t i = 0; i < size_of(report, "escaped"); i++) {
        json_t *each = item_of(report, "escaped", i);
        listed = text("%s%s %s;", listed, string_of(each, "program"), string_of(each, "cause"));
    }
    return listed;
}

static void build(const char *name, const char *flags) {
    output_of("echo 'extern char **environ; int puts(const char *); int main(void) { "
              "for (char **e = environ; *e; e++) puts(*e); }' | cc -x c -o %s %s -",
              name, flags);
}

static void every_call_carries_the_recording_into_an_empty_environment(void **state) {
    output_of("ln -s " PROGRAMS "scenarios service");
    for (size_t i = 0; i < COUNT(launchers); i++) {
        output_of(RECORD LAUNCH "%s ./service small", launchers[i]);
        assert_string_equal(text("%s %zu %s", launchers[i], recordings_of("service"), escapes()),
                            text("%s 1 ", launchers[i]));
    }
}

static void a_script_s_own_allocator_serves_the_recorded_program(void **state) {
    const char *lists[] = {"libjemalloc.so.2", "libjemalloc.so.2 $LD_PRELOAD"};
    for (size_t i = 0; i < COUNT(lists); i++) {
        outcome result = run(RECORD "sh -c 'export LD_PRELOAD=\"%s\" MALLOC_CONF=stats_print:true; "
                                    "exec " SERVICE "'",
                             lists[i]);
        assert_contains(result.err, "Begin jemalloc statistics");
        json_t *service = process_in(report_on("recording"), 1);
        assert_int_equal(number_of(site_in(service, "keep_small_blocks"), "live_bytes"), 1000);
    }
}

static void a_program_finds_the_environment_that_it_was_given(void **state) {
    const char *commands[] = {"env -i env", "env -i A=1 LD_PRELOAD=libm.so.6 B=2 env env env",
                              "env -i ASAN_OPTIONS= TENURE_OPTIONS=rotate=1h bash -c 'env; :'"};
    for (size_t i = 0; i < COUNT(commands); i++) {
        assert_string_equal(output_of(RECORD "%s", commands[i]), output_of("%s", commands[i]));
        assert_true(recordings_of("env") >= 2);
    }
    output_of("echo '[ -z \"$LD_PRELOAD\" ] || { unset LD_PRELOAD; exec sh $0; }' >again");
    output_of(RECORD "timeout 60 sh again");
    assert_int_equal(recordings_of("sh"), 2);
}

static void the_variables_do_not_pile_up_and_the_program_s_options_count(void **state) {
    const char *command = RECORD "env -i TENURE_OPTIONS=rotate=1h %s cat /proc/self/environ | "
                                 "grep -zv ^TENURE_RUN= | wc -c";
    assert_string_equal(output_of(command, "env env env"), output_of(command, "env"));
    output_of(RECORD "env TENURE_OPTIONS=rotate=1h " SERVICE);
    assert_int_equal(recordings_of("scenarios"), 1);
    output_of(RECORD "env TENURE_OPTIONS=directory=other " SERVICE);
    assert_string_equal(string_of(only_process_in("other"), "command"), "scenarios");
}

static void an_installation_with_a_space_in_its_path_is_carried(void **state) {
    output_of(
        "cp -rL $ROOT/dist 'my tools'; 'my tools/bin/tenure' run -o recording env -i " SERVICE);
    assert_int_equal(recordings_of("scenarios"), 1);
}

static void a_static_program_is_named_and_fails_unchecked(void **state) {
    build("static", "-static");
    for (size_t i = 0; i < COUNT(launchers); i++) {
        assert_string_equal(output_of(RECORD LAUNCH "%s ./static", launchers[i]), "");
        assert_contains(escapes(), "static static;");
    }
    const char *command = "$TENURE run --fail-on %s --min-size 1M sh -c '%s; ./static; true'";
    outcome result = run(command, "lost,unchecked", "./static");
    assert_int_equal(result.status, 1);
    assert_contains(result.err, "unchecked matched: cannot check ./static");
    assert_int_equal(count_of(result.err, "./static was not recorded: it is statically linked"), 1);
    assert_int_equal(run(command, "lost", "true").status, 0);
}

static void an_earlier_run_s_escape_does_not_fail_the_next(void **state) {
    build("static", "-static");
    const char *command = "$TENURE run -o recording --fail-on lost,unchecked --min-size 1M env %s";
    assert_int_equal(run(command, "./static").status, 1);
    assert_int_equal(run(command, SERVICE).status, 0);
}

static void a_program_that_cannot_load_the_library_is_not_given_it(void **state) {
    output_of("ln -s /lib64/ld-linux-x86-64.so.2 ld-musl-x86_64.so.1; "
              "cp /lib64/ld-linux-x86-64.so.2 other-loader");
    build("musl", "-Wl,--dynamic-linker=ld-musl-x86_64.so.1");
    assert_contains(output_of(RECORD "sh -c 'LD_PRELOAD=$LD_PRELOAD:libm.so.6 ./musl; true'"),
                    "LD_PRELOAD=libm.so.6\n");
    assert_string_equal(escapes(), "./musl musl;");

    build("other", "-Wl,--dynamic-linker=./other-loader");
    assert_string_equal(output_of(RECORD "env -i ./other"), "");
    assert_string_equal(escapes(), "./other unknown_loader;");
    output_of(RECORD "env ./other");
    assert_int_equal(recordings_of("other"), 1);
    assert_string_equal(escapes(), "");
}

static void a_sanitized_program_runs_and_is_named(void **state) {
    build("sanitized", "-fsanitize=address");
    output_of(RECORD "env -i ./sanitized");
    assert_string_equal(escapes(), "./sanitized sanitizer;");
}

static void a_failed_exec_leaves_no_note(void **state) {
    build("static", "-static");
    assert_int_equal(run(RECORD LAUNCH "execve ./static 3>>static").status, 127); /* it is busy */
    assert_string_equal(escapes(), "");
}

static void a_shell_that_libc_starts_without_the_variables_is_named(void **state) {
    output_of(RECORD LAUNCH "system true");
    assert_string_equal(escapes(), "/bin/sh shell;");
    output_of(RECORD LAUNCH "popen true");
    assert_string_equal(escapes(), "/bin/sh shell;");
    output_of(RECORD LAUNCH "inheriting-system true");
    assert_string_equal(escapes(), "");
}

static void a_new_root_or_user_that_lacks_the_library_hears_nothing_of_it(void **state) {
    if (geteuid() != 0) {
        skip();
    }
    build("program", "");
    output_of("mkdir jail; cp program jail; "
              "cp --parents $(ldd program | grep -o '/[^ ]*') jail");
    outcome result = run(RECORD "/usr/sbin/chroot jail /program");
    assert_int_equal(result.status, 0);
    assert_string_equal(result.err, "");
    assert_string_equal(escapes(), "chroot changed_root;");

    result = run("chmod 755 .; cp -rL $ROOT/dist private; chmod 700 private; rm -r recording; "
                 "private/bin/tenure run --no-report -o recording "
                 "setpriv --reuid 65534 --regid 65534 --clear-groups /bin/true");
    assert_string_equal(result.err, "");
    assert_string_equal(escapes(), "/bin/true no_library;");
    output_of(RECORD "setpriv --ruid 65534 /bin/true");
    assert_string_equal(escapes(), "/bin/true effective_id;");
}

static void no_children_records_one_process_across_its_execs(void **state) {
    build("static", "-static");
    const char *script = "sh -c '(" PROGRAMS "scenarios exec); ./static; " LAUNCH "vfork " SERVICE
                         "; exec env -i " LAUNCH "inheriting-system \"" SERVICE "\"'";
    const char *forms[] = {RECORD "--no-children",
                           "rm -r recording; TENURE_OPTIONS=directory=$PWD/recording,no-children "
                           "LD_PRELOAD=$ROOT/dist/lib/libtenure_preload.so"};
    for (size_t i = 0; i < COUNT(forms); i++) {
        assert_string_equal(run("%s %s", forms[i], script).err, "");
        json_t *report = report_on("recording");
        assert_int_equal(size_of(report, "processes"), 3);
        assert_string_equal(string_of(process_in(report, 2), "command"), "launcher");
        assert_true(number_of(process_in(report, 0), "pid") ==
                    number_of(process_in(report, 2), "pid"));
        assert_string_equal(escapes(), "");
    }
    output_of(RECORD "--no-children " PROGRAMS "scenarios exec"); /* whose child only forks */
    assert_int_equal(recordings_of("scenarios"), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_call_carries_the_recording_into_an_empty_environment),
        TEST(a_script_s_own_allocator_serves_the_recorded_program),
        TEST(a_program_finds_the_environment_that_it_was_given),
        TEST(the_variables_do_not_pile_up_and_the_program_s_options_count),
        TEST(an_installation_with_a_space_in_its_path_is_carried),
        TEST(a_static_program_is_named_and_fails_unchecked),
        TEST(an_earlier_run_s_escape_does_not_fail_the_next),
        TEST(a_program_that_cannot_load_the_library_is_not_given_it),
        TEST(a_sanitized_program_runs_and_is_named),
        TEST(a_failed_exec_leaves_no_note),
        TEST(a_shell_that_libc_starts_without_the_variables_is_named),
        TEST(a_new_root_or_user_that_lacks_the_library_hears_nothing_of_it),
        TEST(no_children_records_one_process_across_its_execs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
