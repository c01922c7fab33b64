/* The short form of scripts/soak-attach, and what else an attach must leave as it was. */
#include <stdlib.h>
#include <unistd.h>

#include "tests/attach/driving.h"

static void assert_unharmed(const char *target) {
    assert_int_equal(
        count_of(output_of("bash $ROOT/tests/attach/cycles.sh %s 2", target), "attached to"), 2);
}

static void interrupted_waits_go_on(void **state) {
    static const char *const ways[] = {"read", "poll", "epoll", "pselect", "sleeping", "joining"};
    for (size_t i = 0; i < COUNT(ways); i++) {
        assert_unharmed(ways[i]);
    }
}

static void vector_registers_and_errno_are_kept(void **state) {
    assert_unharmed("computing");
}

static void busy_programs_neither_hang_nor_crash(void **state) {
    assert_unharmed("allocating");
    assert_unharmed("allocating:jemalloc");
    assert_unharmed("loading");
    assert_unharmed("forking");
}

static void servers_go_on_serving(void **state) {
    skip_unless("command -v redis-check-rdb"); /* which the emulated machine lacks */
    assert_unharmed("redis");
    assert_unharmed("nginx");
    assert_unharmed("python");
}

static void hosts_pass(void **state) {
    assert_unharmed("host:malloc_contract");
    assert_unharmed("host:operator_new");
    assert_unharmed("host:jemalloc_linked");
}

static void after_a_detach_tenure_makes_no_system_call(void **state) {
    assert_unharmed("then_sandboxed");
}

/* Each step gets a new process, so that the loading is among them. */
static void assert_survives_each_death(const char *way) {
    const char *steps = output_of(
        DRIVING "for ((step = 1; step < 45; step++)); do\n"
                "  start patient %s\n"
                "  died=0\n"
                "  DIE_AT=$step LD_PRELOAD=$ROOT/tests/attach/dying_tracer.so tenure attach $pid "
                "--no-report -o recording || died=$?\n"
                "  finish; [[ $answer == ok ]]\n"
                "  ((died == 137)) || break\n"
                "done; echo $step",
        way);
    assert_true(strtol(steps, NULL, 10) > 10);
}

static void the_target_survives_the_death_of_the_tracer_at_each_step(void **state) {
    assert_survives_each_death("pselect");
    assert_survives_each_death("computing");
}

static void after_a_killed_attach_it_can_be_detached(void **state) {
    output_of(DRIVING "start service leak\n"
                      "$TENURE attach $pid -o recording 2>said & tracer=$!\n"
                      "await grep 'attached to' said; kill -KILL $tracer; order 10\n"
                      "tenure detach $pid; order 10; ! is_recorded $pid");
    assert_true(flag_of(only_process_in("recording"), "stopped_recording"));
}

/* With the read-only parts of the program and of libc, where their imports and symbols are. */
#define SNAPSHOT                                                                               \
    "snapshot() {\n"                                                                           \
    "  ls /proc/$pid/fd /proc/$pid/task; grep -E ^SigBlk /proc/$pid/status\n"                  \
    "  grep -E ' r--p .*/(service_hardened|libc\\.so\\.6)$' /proc/$pid/maps | while IFS='- ' " \
    "read from to rest; do\n"                                                                  \
    "    dd if=/proc/$pid/mem bs=4k skip=$((0x$from / 4096)) "                                 \
    "count=$(((0x$to - 0x$from) / 4096)) status=none\n"                                        \
    "  done | cksum\n"                                                                         \
    "}\n"                                                                                      \
    "anonymous() { awk '/^RssAnon/ { print $2 }' /proc/$pid/status; }\n"

static void a_detach_puts_back_the_calls_and_frees_the_tables(void **state) {
    const char *kept_kib = output_of(
        DRIVING SNAPSHOT
        "start " DRIVEN "service_hardened cache; order 1; snapshot >before; first=$(anonymous)\n"
        "for turn in 1 2 3; do\n"
        "  tenure attach $pid -o recording --no-report --background never --interval 1\n"
        "  order 20000; snapshot >during; tenure detach $pid\n"
        "done\n"
        "snapshot >after; diff before after >&2; cmp -s before during && exit 1\n"
        "echo $(($(anonymous) - first))");
    assert_between(strtod(kept_kib, NULL), 0, 256 * getpagesize() / 1024.0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(interrupted_waits_go_on),
        TEST(vector_registers_and_errno_are_kept),
        TEST(busy_programs_neither_hang_nor_crash),
        TEST(servers_go_on_serving),
        TEST(hosts_pass),
        TEST(after_a_detach_tenure_makes_no_system_call),
        TEST(the_target_survives_the_death_of_the_tracer_at_each_step),
        TEST(after_a_killed_attach_it_can_be_detached),
        TEST(a_detach_puts_back_the_calls_and_frees_the_tables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
