/* What is lost, by tenure and by Valgrind. */
#include <stdlib.h>

#include "tests/support/harness.h"

static double lost_by_valgrind(const char *command) {
    output_of("valgrind --leak-check=summary --child-silent-after-fork=yes "
              "--undef-value-errors=no --read-inline-info=no --log-file=log %s",
              command);
    assert_contains(output_of("cat log"), "HEAP SUMMARY");
    return strtod(output_of("tr -d , < log | awk '/(definitely|indirectly) lost/ { sum += $4 } END "
                            "{ print sum + 0 }'"),
                  NULL);
}

static double lost_by_tenure(const char *command) {
    output_of("rm -rf recording; $TENURE run -o recording --interval 1 %s", command);
    json_t *process = process_in(report_on("recording"), 0);
    json_t *search = json_object_get(item_of(process, "heaps", 0), "search");
    assert_true(number_of(search, "held_objects") > 0);
    double sum = 0;
    for (size_t i = 0; i < size_of(process, "sites"); i++) {
        sum += json_number_value(json_object_get(item_of(process, "sites", i), "lost_bytes"));
    }
    return sum;
}

static void lost_bytes_agree_on_every_shape(void **state) {
    const char *programs[] = {"shapes lists",
                              "shapes cycles",
                              "shapes trees",
                              "shapes interior",
                              "shapes empty_blocks",
                              "shapes freed_holders",
                              "shapes mapped_blocks",
                              "shapes own_mapping",
                              "shapes resized",
                              "shapes thread_locals",
                              "shapes exited_threads",
                              "shapes unjoined_thread",
                              "shapes exit_from_a_function",
                              "containers"};
    for (size_t i = 0; i < COUNT(programs); i++) {
        const char *command = text("$ROOT/tests/programs/%s", programs[i]);
        double truth = lost_by_valgrind(command);
        assert_true(truth > 0);
        assert_string_equal(text("%s %.0f", programs[i], lost_by_tenure(command)),
                            text("%s %.0f", programs[i], truth));
    }
}

static void real_programs_lose_no_more_than_valgrind_finds(void **state) {
    output_of("git init -q . && seq 1000 > file && git add file && git -c user.name=a -c "
              "user.email=a@example.org commit -qm one");
    const char *commands[] = {
        "sqlite3 :memory: 'create table t as select hex(value) from generate_series(1, 5000)'",
        "lua5.4 -e 't = {} for i = 1, 2000 do t[i] = {tostring(i)} end os.exit(0)'",
        "/usr/bin/python3 -c 'import json, os; kept = json.dumps(list(range(5000))); os._exit(0)'",
        "/usr/bin/python3 -c 'import json, re; print(json.dumps({1: re.compile(\"a+\").pattern}))'",
        "git --no-pager log -p --stat",
        "bash -c 'declare -A a; f() { a[$1]=$RANDOM; }; for i in {1..300}; do f $i; done'",
    };
    for (size_t i = 0; i < COUNT(commands); i++) {
        double truth = lost_by_valgrind(commands[i]);
        double found = lost_by_tenure(commands[i]);
        print_message("%.0f of %.0f: %s\n", found, truth, commands[i]);
        assert_between(found, 0, truth);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(lost_bytes_agree_on_every_shape),
        TEST(real_programs_lose_no_more_than_valgrind_finds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
