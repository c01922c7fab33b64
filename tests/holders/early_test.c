/* The searches that a default run makes while its containers still exist. The clone takes real
 * time, so these run on the real clock, but ask for nothing that depends on its pace. */
#include "tests/support/harness.h"

#define GROWING "$TENURE run -o recording --interval 2k $ROOT/tests/programs/growing"

static void assert_counts(json_t *site, double least, double most) {
    assert_between(number_of(item_of(site, "chain", size_of(site, "chain") - 1), "count"), least,
                   most);
}

static void containers_that_are_destroyed_at_the_end_have_their_holders(void **state) {
    output_of(GROWING);
    json_t *process = only_process_in("--all recording");
    json_t *named = site_in(process, "name");
    assert_held(named, "global", "names");
    assert_counts(named, 100, 12000);
    assert_true(number_of(item_of(named, "chain", 0), "count") >= 100); /* and not the depth */
    assert_held(site_in(process, "remember"), "stack", "growing");

    json_t *orphaned = site_in(process, "open_session");
    assert_string_equal(string_of(orphaned, "reach"), "lost");
    assert_string_equal(string_of(json_object_get(orphaned, "root"), "name"), "sessions");

    json_t *shared = site_in(process, "touch");
    assert_held(shared, "global", "recent");
    assert_string_equal(string_of(json_object_get(shared, "other_root"), "name"), "by_id");
    assert_true(flag_of(shared, "roots_share_objects"));

    const char *printed = output_of("$TENURE report --all recording | tr -s ' \\n' ' '");
    assert_contains(printed, "lost by the end, but held by sessions");
    assert_contains(printed, "× touch, and also by by_id");
    assert_contains(output_of("$TENURE report --html page.html recording && cat page.html"),
                    "and also by by_id");
}

static void a_terminated_program_has_its_holders_but_does_not_pass_as_checked(void **state) {
    assert_int_equal(run(GROWING " terminate").status, 128 + 15);
    json_t *process = only_process_in("--all recording");
    assert_held(site_in(process, "open_session"), "global", "sessions");
    assert_false(flag_of(process, "fully_searched"));
    assert_int_equal(run("$TENURE report --fail-on lost,unchecked recording").status, 1);
}

/* The same program, under an interpreter's name and under its own. */
static void only_an_interpreter_s_shutdown_is_excused(void **state) {
    const char *statuses =
        output_of("cp $ROOT/tests/programs/interpreter perl; cp perl plain; "
                  "gate() { o=$1; shift; $TENURE run -o $o --interval 1 --fail-on lost $@; echo $? "
                  "> $o.status; }; "
                  "gate clean ./perl & gate losing ./perl lose & gate other ./plain & wait; "
                  "cat clean.status losing.status other.status");
    assert_string_equal(statuses, "0\n1\n1\n");
    json_t *process = only_process_in("losing");
    assert_held(site_in(process, "new_value"), "global", "heap");
    assert_string_equal(string_of(site_in(process, "lose"), "reach"), "lost");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(containers_that_are_destroyed_at_the_end_have_their_holders),
        TEST(a_terminated_program_has_its_holders_but_does_not_pass_as_checked),
        TEST(only_an_interpreter_s_shutdown_is_excused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
