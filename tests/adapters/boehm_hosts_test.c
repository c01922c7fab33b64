/* Debian's programs on Boehm's collector run unchanged, and their memory is seen. */
#include <stdlib.h>
#include <string.h>

#include "tests/support/harness.h"

/* Returns the site with the most live bytes in the collected heap, or the first that grows. */
static json_t *run_both_ways(const char *command) {
    const char *expected = output_of("%s", command);
    assert_string_equal(output_of("$TENURE run --no-report -o recording --seed 1 --interval 16k "
                                  "--rotate 50ms --paths -- %s",
                                  command),
                        expected);
    json_t *site = item_of(process_in(report_on("recording"), 0), "sites", 0);
    assert_string_equal(string_of(site, "heap"), "boehm");
    assert_true(size_of(site, "stack") >= 2);
    assert_true(number_of(site, "held_bytes") + number_of(site, "garbage_bytes") > 0);
    assert_true(number_of(site, "lost_bytes") == 0);
    return site;
}

static void a_list_that_grows_in_guile_is_seen_at_its_true_size(void **state) {
    json_t *site = run_both_ways(
        "guile-3.0 --no-auto-compile -c '(define kept (list)) (do ((i 0 (+ i 1))) ((= i 200)) "
        "(set! kept (append! (make-list 10000 i) kept)) (usleep 10000) (if (= 0 (modulo i 4)) "
        "(gc))) "
        "(gc) (display (length kept))'");
    assert_string_equal(string_of(site, "verdict"), "growing");
    assert_string_equal(string_of(site, "reach"), "held");
    /* What was made before the loop was compiled has another stack, and is a site of its own. */
    json_t *process = only_process_in("recording");
    double bytes = 0;
    for (size_t i = 0; i < size_of(process, "sites"); i++) {
        site = item_of(process, "sites", i);
        bytes +=
            strcmp(string_of(site, "site"), "scm_make_list") ? 0 : number_of(site, "live_bytes");
    }
    assert_near(bytes, 2e6 * 16, 0.12);
}

/* By a loop: Guile 3.0.8 itself crashes now and then when threads recurse deeply. */
static void guile_s_threads_allocate_and_collect(void **state) {
    run_both_ways("guile-3.0 --no-auto-compile -c '(use-modules (ice-9 threads)) "
                  "(define (build) (do ((i 0 (+ i 1)) (all (list) (cons (number->string i) all))) "
                  "((= i 100000) all))) "
                  "(define kept (map join-thread (map call-with-new-thread (make-list 4 build)))) "
                  "(gc) (display (apply + (map length kept)))'");
}

static void what_only_a_scheme_local_holds_has_a_root(void **state) {
    json_t *site = run_both_ways("guile-3.0 --no-auto-compile -c '(let ((kept (make-list 1000000 "
                                 "0))) (gc) (primitive-exit 0) (length kept))'");
    assert_held(site, "runtime", NULL);
}

static void ecl_runs(void **state) {
    json_t *site = run_both_ways("ecl --norc --eval '(progn (defvar *kept* (make-list 1000000)) "
                                 "(ext:gc t) (print (length *kept*)) (ext:quit))'");
    assert_string_equal(string_of(site, "site"), "cl_make_list");
    assert_near(number_of(site, "live_bytes"), 16e6, 0.16);
}

static void w3m_runs(void **state) {
    setenv("HOME", ".", 1);
    output_of("seq -f '<p><b>%%g</b> is a <a href=x>number</a>' 20000 > page.html");
    run_both_ways("w3m -dump page.html | cksum");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_list_that_grows_in_guile_is_seen_at_its_true_size),
        TEST(guile_s_threads_allocate_and_collect),
        TEST(what_only_a_scheme_local_holds_has_a_root),
        TEST(ecl_runs),
        TEST(w3m_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
