/* Folders that others can write in, and processes that are someone else's. */
#include <tenure_host.h>
#include <unistd.h>

#include "tests/support/recording.h"

#define AS_NOBODY "setpriv --reuid 65534 --regid 65534 --clear-groups "

static void only_the_owner_can_read_a_recording(void **state) {
    output_of("umask 0; $TENURE run -o recording true");
    assert_string_equal(output_of("find recording -mindepth 1 -perm /077"), "");
    assert_true(count_of(output_of("find recording -name '*.jfr'"), "\n") > 0);
}

static void a_umask_for_files_leaves_the_folder_usable(void **state) {
    output_of("mkdir recording; umask 0177; $TENURE run -o recording true");
    assert_string_equal(output_of("stat -c %%a recording/*"), "700\n");
}

static void a_link_in_place_of_the_ledger_is_not_followed(void **state) {
    const char *kinds[] = {"-s", ""};
    for (size_t i = 0; i < COUNT(kinds); i++) {
        output_of("rm -rf recording; mkdir recording; echo precious > victim; ln %s $PWD/victim "
                  "recording/.tenure-$(id -u)",
                  kinds[i]);
        start_recording((tenure_options){.max_disk = 16384});
        for (int chunk = 0; chunk < 10; chunk++) {
            assert_int_equal(tenure_rotate(), TENURE_OK);
        }
        tenure_stop();
        assert_string_equal(output_of("cat victim"), "precious\n");
        assert_true(number_of(only_process_in("recording"), "chunks") < 10);
    }
}

static void a_link_in_place_of_the_process_s_folder_is_not_followed(void **state) {
    start_recording((tenure_options){0});
    tenure_rotate();
    output_of("mkdir victim; echo precious > victim/partial; own=$(echo recording/*); rm -r $own; "
              "ln -s ../victim $own");
    assert_int_equal(number_of(process_now(), "chunks"), 1);
    assert_string_equal(output_of("cat victim/*"), "precious\n");
}

static void a_link_among_the_chunks_is_not_read(void **state) {
    output_of("$TENURE run -o other true; $TENURE run -o recording true; ln -s $PWD/other/*/*.jfr "
              "recording/planted.jfr");
    assert_int_equal(size_of(report_on("recording"), "processes"), 1);
    assert_contains(output_of("$TENURE report recording"), "planted.jfr is a link");
}

static void a_link_in_place_of_a_user_s_folder_is_not_followed(void **state) {
    start_recording((tenure_options){0});
    tenure_rotate();
    output_of("mkdir victim; ln -s ../victim recording/user-65534");
    assert_int_equal(tenure_hand_over(65534), TENURE_CANNOT_WRITE);
    assert_int_equal(tenure_rotate(), TENURE_OK);
    assert_string_equal(output_of("ls -A victim"), "");
}

/* The checkout may be closed to other users. */
static void install_for_all(void) {
    if (geteuid() != 0 || run(AS_NOBODY "true").status != 0) {
        skip();
    }
    install_in("installed");
    output_of("chmod -R a+rX . && mkdir -m 1777 shared");
}

static void another_user_can_neither_dump_nor_read(void **state) {
    install_for_all();
    tenure_options options = TENURE_OPTIONS_INIT;
    options.list = "directory=shared,rotate=1h,background=never";
    tenure_start(&options);
    tenure_rotate();
    assert_refused(run(AS_NOBODY "installed/bin/tenure dump %d", getpid()), 3, "Permission denied");
    assert_refused(run(AS_NOBODY "installed/bin/tenure report shared"), 3, "Permission denied");
    output_of("own=$(echo shared/*-0); " AS_NOBODY "touch ${own%%-0}.request; sleep 0.3");
    tenure_poll();
    assert_int_equal(number_of(only_process_in("shared"), "chunks"), 1);
}

static void copy_service(void) {
    install_for_all();
    output_of("cp $ROOT/tests/programs/unprivileged .");
}

/* Runs the commands once the service has given up root, with its id in $!. */
static outcome beside_service(const char *commands) {
    return run("rm -rf rec* ready; mkfifo ready; installed/bin/tenure run --no-report -o rec "
               "./unprivileged 60 >ready & read <ready; until ls rec/user-*/*/*.jfr; do sleep 0.1; "
               "done >/dev/null 2>&1; %s; status=$?; kill $!; exit $status",
               commands);
}

static void dump_finds_a_service_that_has_changed_its_user(void **state) {
    copy_service();
    const char *commands[] = {
        AS_NOBODY "installed/bin/tenure dump $!",
        "setpriv --bounding-set -sys_ptrace installed/bin/tenure dump $!",
        "mv rec rec2; " AS_NOBODY "installed/bin/tenure dump $! --recording rec2",
        "mv rec rec2; installed/bin/tenure dump $!",
    };
    for (size_t i = 0; i < COUNT(commands); i++) {
        outcome result = beside_service(commands[i]);
        assert_string_equal(result.err, "");
        assert_int_equal(result.status, 0);
        assert_contains(result.out, "/user-65534/");
    }
}

static void a_service_that_may_not_give_files_away_is_recorded_after_giving_up_root(void **state) {
    copy_service();
    output_of("setpriv --bounding-set -all,+setuid,+setgid installed/bin/tenure run --no-report "
              "-o rec --rotate 50ms sh -c './unprivileged 0; exec ./unprivileged 1'");
    assert_string_equal(output_of("stat -c '%%u %%g %%a' rec/user-65534"), "0 65534 770\n");
    json_t *report = report_on("rec");
    json_t *service = process_in(report, size_of(report, "processes") - 1);
    assert_string_equal(string_of(service, "command"), "unprivileged");
    assert_string_equal(string_of(service, "end"), "exited");
}

static void a_user_that_cannot_reach_the_folder_is_named_and_fails_the_gate(void **state) {
    copy_service();
    output_of("mkdir -m 700 closed");
    const char *cause =
        text("user 65534, who cannot enter %s", output_of("printf %%s $(realpath closed)"));
    outcome result = run("$TENURE run -o closed/a --fail-on lost ./unprivileged 0");
    assert_int_equal(result.status, 125);
    assert_contains(result.err, cause);
    assert_refused(run("$TENURE report closed/a"), 3, cause);

    result = run("$TENURE run -o closed/b --fail-on growing sh -c './unprivileged 0; true'");
    assert_int_equal(result.status, 125);
    assert_contains(output_of("$TENURE report closed/b"), cause);
    assert_int_equal(run("$TENURE report closed/b --fail-on lost,unchecked --min-size 1G").status,
                     1);

    output_of("$TENURE run -o open ./unprivileged 0 && cp -a open closed");
    assert_lacks(output_of("$TENURE report closed/open"), "cannot enter");
}

static void a_set_uid_process_ignores_the_environment(void **state) {
    install_for_all();
    output_of("echo '#include <tenure.h>\n#include <unistd.h>\nint main(void) { tenure_options o = "
              "TENURE_OPTIONS_INIT; "
              "o.directory = \"shared/wanted\"; return geteuid() ? 77 : tenure_start(&o); }' | "
              "cc -x c - -x none -Iinstalled/include installed/lib/libtenure.a -o privileged && "
              "chmod 4755 privileged");
    int status = run("TENURE_OPTIONS=directory=shared/planted " AS_NOBODY "./privileged").status;
    if (status == 77) {
        skip(); /* the folder is mounted nosuid */
    }
    assert_int_equal(status, 0);
    assert_string_equal(output_of("ls shared"), "wanted\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RECORDING_TEST(only_the_owner_can_read_a_recording),
        RECORDING_TEST(a_link_in_place_of_the_ledger_is_not_followed),
        RECORDING_TEST(a_link_in_place_of_the_process_s_folder_is_not_followed),
        RECORDING_TEST(a_link_in_place_of_a_user_s_folder_is_not_followed),
        RECORDING_TEST(a_link_among_the_chunks_is_not_read),
        RECORDING_TEST(a_umask_for_files_leaves_the_folder_usable),
        RECORDING_TEST(another_user_can_neither_dump_nor_read),
        TEST(dump_finds_a_service_that_has_changed_its_user),
        TEST(a_service_that_may_not_give_files_away_is_recorded_after_giving_up_root),
        TEST(a_user_that_cannot_reach_the_folder_is_named_and_fails_the_gate),
        RECORDING_TEST(a_set_uid_process_ignores_the_environment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
