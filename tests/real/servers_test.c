/* Servers of several processes, each on a Unix socket in the test's folder. */
#include <stdlib.h>
#include <unistd.h>

#include "tests/real/both_forms.h"

static void nginx_serves_and_reloads_with_unprivileged_workers(void **state) {
    output_of("chmod 755 .");
    check_both_forms("bash " PROGRAMS "nginx.sh", 0, (yield){"nginx", 4, 2e6});
    if (geteuid() == 0) {
        assert_string_not_equal(output_of("find recording -name '*.jfr' -user nobody"), "");
    }
}

static void postgres_answers_queries(void **state) {
    /* It refuses to run as root, and another user cannot read the build's folders. */
    install_in("tenure");
    setenv("TENURE", "tenure/bin/tenure", 1);
    output_of("cp " PROGRAMS "*.sh .");
    const char *as_user = "";
    if (geteuid() == 0) {
        output_of("chown -R nobody .");
        as_user = "setpriv --reuid nobody --regid nogroup --clear-groups";
    }
    check_both_forms(text("%s bash postgres.sh", as_user), 0, (yield){"postgres", 4, 300e3});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(nginx_serves_and_reloads_with_unprivileged_workers),
        TEST(postgres_answers_queries),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
