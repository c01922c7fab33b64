/* Each refusal names its cause and a remedy, and leaves the process as it was. */
#include <sys/syscall.h>

#include "tests/attach/driving.h"

/* `set_up` starts a patient, and `clean_up` lets it go on. */
static void assert_left_alone(const char *set_up, const char *clean_up, const char *cause,
                              const char *remedy) {
    outcome result =
        run(DRIVING
            "tracer=\n%s\ngrep -c tenure /proc/$pid/maps >before || true\n"
            "$tracer $TENURE attach $pid --for 1ms 7>&- || status=$?\n"
            "[[ $(grep -c tenure /proc/$pid/maps) == $(<before) && ! -e tenure-patient-$pid ]]\n"
            "%s\nfinish; [[ $answer == ok ]]; exit $status",
            set_up, clean_up);
    assert_refused(result, 3, cause);
    assert_contains(result.err, remedy);
}

static void a_wrong_call_is_explained(void **state) {
    assert_refused(run("$TENURE attach"), 2, "needs a PID");
    assert_refused(run("$TENURE attach nginx"), 2, "'nginx' is not a process id");
    assert_refused(run("$TENURE attach $$ --for soon"), 2, "must be a duration");
    assert_refused(run("$TENURE attach $$ --for 0"), 2, "above zero");
    assert_refused(run("$TENURE attach $$ --for 1s --no-report"), 2, "leave out --no-report");
    assert_refused(run("$TENURE attach $$ --interval often"), 2, "--interval");
    assert_refused(run("$TENURE detach 1 2"), 2, "one too many");
}

static void a_process_that_is_gone_or_unrecorded_is_named(void **state) {
    assert_refused(run("$TENURE attach 2147483647"), 3, "no such process");
    assert_refused(run(DRIVING "start patient read; tenure detach $pid"), 3,
                   "it is not being recorded");
    assert_refused(run(DRIVING "start patient read; tenure attach $pid -o /proc/none"), 3,
                   "cannot write in /proc/none");
}

static void another_user_s_is_refused(void **state) {
    skip_unless(AS_NOBODY "true");
    install_in("installed");
    assert_left_alone("chmod 777 .; start patient read; tracer='" AS_NOBODY
                      "' TENURE=installed/bin/tenure",
                      "", "belongs to another user, root", "sudo");
}

/* A kernel without Yama has no such file, so the command gets a folder with one in its place. */
static void ptrace_scope_is_named(void **state) {
    skip_unless("unshare --mount " AS_NOBODY "true");
    install_in("installed");
    output_of("chmod 777 .; cp $ROOT/tests/attach/patient .; mkdir -p kernel/yama\n"
              "echo 1 >kernel/yama/ptrace_scope\n"
              "echo 'mount --bind kernel /proc/sys/kernel && exec " AS_NOBODY "\"$@\"' >scoped");
    assert_left_alone("start setpriv --reuid nobody --regid daemon --clear-groups ./patient read\n"
                      "tracer='unshare --mount bash scoped' TENURE=installed/bin/tenure",
                      "", "kernel.yama.ptrace_scope is 1", "sysctl");
}

static void a_stopped_one_is_refused(void **state) {
    assert_left_alone("start patient read; kill -STOP $pid; await grep stopped /proc/$pid/status",
                      "kill -CONT $pid", "it is stopped", "kill -CONT");
}

static void a_traced_one_is_refused(void **state) {
    assert_left_alone("start patient traced; await grep '^TracerPid:.[1-9]' /proc/$pid/status", "",
                      "already traced, by bash", "end that first");
}

static void build_patient(const char *compiler) {
    output_of(
        "echo 'int main(void) { puts(\"ready\"); fflush(stdout); getchar(); puts(\"ok\"); }' | "
        "%s -include stdio.h -x c -o patient -",
        compiler);
}

static void one_that_can_load_no_library_is_refused(void **state) {
    build_patient("cc -static");
    assert_left_alone("start ./patient", "", "statically linked", "link it dynamically");
}

static void another_c_library_is_refused(void **state) {
    skip_unless("command -v musl-gcc");
    build_patient("musl-gcc");
    assert_left_alone("start ./patient", "", "its C library is musl", "a build for glibc");
}

static void a_recorded_one_is_refused(void **state) {
    assert_left_alone("start $TENURE run --no-report -o first patient read", "",
                      "already being recorded, in /", "tenure detach");
    assert_left_alone("start patient read; tenure attach $pid --no-report -o second 2>said", "",
                      "already being recorded, in /", "tenure detach");
}

static void a_filter_that_might_forbid_the_loading_is_refused(void **state) {
    skip_unless("$ROOT/tests/programs/hardened lack=1000 true && " AS_NOBODY "true");
    assert_left_alone(text("start $ROOT/tests/programs/hardened kill=%d patient read", SYS_flock),
                      "", "seccomp filter may forbid flock", "allow that call");
    install_in("installed");
    assert_left_alone(
        "chmod 777 .; cp $ROOT/tests/{attach/patient,programs/hardened} .\n"
        "tracer='" AS_NOBODY
        "' TENURE=installed/bin/tenure; start $tracer ./hardened lack=1000 ./patient read",
        "", "seccomp filter might forbid the loading", "sudo");
}

/* The kernel would resume its sleep by that call. */
static void a_refusal_does_not_trip_the_filter(void **state) {
    skip_unless(
        "$ROOT/tests/programs/hardened lack=1000 true && [[ $HOSTTYPE == x86_64 ]] && " AS_NOBODY
        "true");
    assert_left_alone(
        text("start $ROOT/tests/programs/hardened kill=%d patient sleeping", SYS_restart_syscall),
        "", "seccomp filter may forbid restart_syscall", "allow that call");
}

static void a_filter_that_allows_enough_is_no_obstacle(void **state) {
    skip_unless("$ROOT/tests/programs/hardened lack=1000 true && " AS_NOBODY "true");
    output_of(DRIVING "start $ROOT/tests/programs/hardened kill=%d kill=%d patient read\n"
                      "tenure attach $pid --for 1ms; finish; [[ $answer == ok ]]",
              SYS_mincore, SYS_socket);
}

static void without_a_safe_point_it_gives_up(void **state) {
    assert_left_alone("start patient in_handler; await grep '^SigBlk.*200$' /proc/$pid/status", "",
                      "in a signal's handler", "try again");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_wrong_call_is_explained),
        TEST(a_process_that_is_gone_or_unrecorded_is_named),
        TEST(another_user_s_is_refused),
        TEST(ptrace_scope_is_named),
        TEST(a_stopped_one_is_refused),
        TEST(a_traced_one_is_refused),
        TEST(one_that_can_load_no_library_is_refused),
        TEST(another_c_library_is_refused),
        TEST(a_recorded_one_is_refused),
        TEST(a_filter_that_might_forbid_the_loading_is_refused),
        TEST(a_refusal_does_not_trip_the_filter),
        TEST(a_filter_that_allows_enough_is_no_obstacle),
        TEST(without_a_safe_point_it_gives_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
