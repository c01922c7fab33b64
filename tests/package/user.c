#include "tests/package/user.h"

#include <unistd.h>

void assert_finds_a_leak(const char *tenure) {
    const char *user = geteuid() ? "" : "setpriv --reuid 65534 --regid 65534 --clear-groups";
    outcome result = run("chmod 755 . && rm -rf home && mkdir -m 777 home && "
                         "cp $ROOT/tests/programs/scenarios home && tenure=$PWD/'%s' && cd home && "
                         "%s \"$tenure\" run -o recording --interval 1 -- ./scenarios small",
                         tenure, user);
    assert_contains(result.err, "keep_small_blocks");
    assert_int_equal(result.status, 0);
    json_t *report = report_on("home/recording");
    assert_int_equal(size_of(report, "warnings"), 0);
    json_t *site = site_in(process_in(report, 0), "keep_small_blocks");
    assert_int_equal(number_of(site, "live_bytes"), 1000);
    assert_string_equal(string_of(item_of(site, "stack", 1), "function"), "main");
    assert_string_equal(string_of(site, "reach"), "mixed"); /* only the last block is kept */
}

void assert_pool_records(const char *program) {
    output_of("rm -rf recording && TENURE_OPTIONS=interval=16k,seed=1 %s", program);
    json_t *site = site_in(only_process_in("--skip pool_alloc recording"), "handle_message");
    assert_near(number_of(site, "live_bytes"), 20000 * 256, 0.3); /* five deviations */
}

void copy_from_manual(const char *name) {
    output_of("sed -n '/^```[a-z]* %s$/,/^```$/{/^```/!p}' $ROOT/docs/install.md | grep . >%s",
              name, name);
}

void publish_source(void) {
    output_of("git init -q -b main origin && cd origin && "
              "git --work-tree=\"$(dirname \"$(realpath $ROOT/WORKSPACE)\")\" add -A && "
              "git -c user.name=test -c user.email= -c commit.gpgsign=false commit -qm source");
}

void clone_source(void) {
    publish_source();
    output_of("git clone -q file://$PWD/origin clone");
}
