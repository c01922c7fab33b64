/* The series, the rules and the units, before Debian's Prometheus, node_exporter and systemd. */
#include "tests/export/samples.h"

/* Where scripts/common.sh unpacks them. */
#define WITH_PROMETHEUS "export PATH=$PATH:/usr/local/lib/tenure-tests/usr/bin; "
#define SHARE "$ROOT/dist/share/tenure/"

static void promtool_accepts_the_series(void **state) {
    record_variety();
    record_odd_names();
    record_sites(100);
    outcome checked = run(WITH_PROMETHEUS "$TENURE export recording --format prometheus -o a.prom "
                                          "2>/dev/null && promtool check metrics < a.prom");
    assert_string_equal(checked.err, "");
    assert_int_equal(checked.status, 0);
}

static void one_alert_covers_all_hosts_but_nothing_ended_idle_or_stale(void **state) {
    assert_contains(output_of(WITH_PROMETHEUS "promtool check rules " SHARE "tenure-alerts.yml"),
                    "2 rules found");
    assert_contains(output_of(WITH_PROMETHEUS "cp " SHARE "*.yml $ROOT/tests/export/*.yml . && "
                                              "promtool test rules alerts_test.yml"),
                    "SUCCESS");
}

static void systemd_accepts_the_units(void **state) {
    if (run("command -v systemd-analyze").status != 0) {
        skip();
    }
    assert_string_equal(output_of("install -m 644 " SHARE "tenure-export@.* . && systemd-analyze "
                                  "verify ./tenure-export@var-tmp-rec.{service,timer} 2>&1"),
                        "");
}

static void the_alert_fires_for_the_leak_alone_until_its_process_ends(void **state) {
    assert_string_equal(output_of(WITH_PROMETHEUS "$ROOT/tests/export/watch_fleet.sh $TENURE "
                                                  "$ROOT/tests/export/server " SHARE "*.yml"),
                        "leaking_server open_session\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RECORDING_TEST(promtool_accepts_the_series),
        TEST(one_alert_covers_all_hosts_but_nothing_ended_idle_or_stale),
        TEST(systemd_accepts_the_units),
        TEST(the_alert_fires_for_the_leak_alone_until_its_process_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
