/* The file that `report --html` writes, and the data in it. */
#include <stdlib.h>
#include <string.h>

#include "tests/page/recordings.h"
#include "tests/support/harness.h"

#define LOSING_LINE "the line that loses"

static const char *page_of(const char *options) {
    return output_of("$TENURE report recording --html page.html %s >/dev/null && cat page.html",
                     options);
}

static json_t *data_in(const char *page) {
    const char *start = strchr(strstr(page, "id=\"data\""), '>') + 1;
    return parse_json(text("%.*s", (int)strcspn(start, "<"), start));
}

static json_t *details_in(const char *page) {
    return json_object_get(process_in(data_in(page), 0), "details");
}

static double number_at(json_t *array, size_t index) {
    return json_number_value(json_array_get(array, index));
}

static double sum_of(json_t *array) {
    double sum = 0;
    for (size_t i = 0; i < json_array_size(array); i++) {
        sum += number_at(array, i);
    }
    return sum;
}

static double stacked_at_end(json_t *details) {
    size_t last = size_of(details, "moments") - 1;
    double bytes = number_of(item_of(details, "moments", last), "rest");
    for (size_t i = 0; i < size_of(details, "sites"); i++) {
        bytes += number_at(item_of(item_of(details, "sites", i), "series", last), 0);
    }
    return bytes;
}

/* Rows are the depth, the function and the amount. */
static double flame_at_depth(json_t *details, double depth) {
    json_t *profile = json_object_get(details, "profile");
    double bytes = 0;
    for (size_t i = 0; i < size_of(profile, "live"); i++) {
        json_t *row = item_of(profile, "live", i);
        bytes += number_at(row, 0) == depth ? number_at(row, 2) : 0;
    }
    return bytes;
}

static void series_and_ages_agree_with_the_report(void **state) {
    output_of(RECORD_ODD_NAMES);
    json_t *details = details_in(page_of(""));
    json_t *lost = site_in(details, "lose");
    assert_int_equal(number_at(item_of(lost, "series", size_of(lost, "series") - 1), 0), 500);
    assert_int_equal(sum_of(json_object_get(json_object_get(lost, "ages"), "bins")), 500);
    assert_int_equal(flame_at_depth(details, 0), stacked_at_end(details));
}

static void names_cannot_end_the_element_that_holds_them(void **state) {
    output_of(RECORD_ODD_NAMES);
    const char *page = page_of("");
    assert_int_equal(count_of(page, "</script>"), 2);
    assert_lacks(page, "<img");
    assert_lacks(page, "<!--");
    site_in(details_in(page), "</script><img src=x onerror=alert(1)>");
}

static void source_lines_are_only_those_that_were_built(void **state) {
    output_of(RECORD_ODD_NAMES);
    assert_contains(page_of(""), LOSING_LINE);
    assert_lacks(page_of("--no-source"), LOSING_LINE);

    output_of("mv src/odd_names.c built.c && cp built.c src/odd_names.c && "
              "touch -d tomorrow src/odd_names.c");
    assert_lacks(page_of(""), LOSING_LINE);
    output_of("sed -i 's/void lose/void other/; s/malloc(10)/& + 0/; s/loses 500/drops 500/; "
              "s/that loses/that drops/' src/odd_names.c && touch -r built.c src/odd_names.c");
    assert_lacks(page_of(""), "the line that drops");
    output_of("rm src/odd_names.c && mkfifo src/odd_names.c && touch -r built.c src/odd_names.c");
    assert_lacks(page_of(""), LOSING_LINE);

    output_of("mv built.c src/odd_names.c");
    assert_contains(page_of(""), LOSING_LINE);
    output_of("gcc -g -O1 -pthread src/odd_names.c -o '<!--<script>'"); /* another build id */
    assert_lacks(page_of(""), LOSING_LINE);
}

static void it_goes_with_json_the_gate_and_filters(void **state) {
    output_of(RECORD_ODD_NAMES);
    outcome result = run("$TENURE report recording --html page.html --json --fail-on lost");
    assert_int_equal(result.status, 1);
    assert_string_equal(result.out, output_of("$TENURE report recording --json"));
    site_in(details_in(output_of("cat page.html")), "lose");

    json_t *details = details_in(page_of("--thread '<img*' --heap malloc"));
    assert_null(site_or_null(details, "lose"));
    assert_int_equal(stacked_at_end(details), 3000);
    assert_int_equal(flame_at_depth(details, 0), 3000);
}

static void the_file_is_written_whole_or_not_at_all(void **state) {
    output_of(RECORD_ODD_NAMES " && mkdir out && echo old >out/page.html");
    assert_refused(run("$TENURE report recording --html missing/page.html"), 3,
                   "cannot write missing/page.html: No such file");
    assert_refused(run("$TENURE report recording --html out"), 3, "Is a directory");
    assert_refused(run("trap '' XFSZ; ulimit -f 8; $TENURE report recording --html out/page.html"),
                   3, "File too large");
    assert_int_equal(run("$TENURE report src --html out/page.html").status, 3);
    assert_string_equal(output_of("cat out/*"), "old\n");

    output_of("ln -s out/page.html link && $TENURE report recording --html link && test -L link");
    assert_contains(output_of("cat out/page.html"), "</html>");
    assert_contains(output_of("$TENURE report recording --html >(cat) && wait"), "</html>");
}

static void the_page_knows_which_ranges_get_a_verdict(void **state) {
    output_of(DRIVEN "$TENURE run -o recording -- $ROOT/tests/page/four_leaks");
    json_t *details = details_in(page_of(""));
    size_t from = size_of(details, "moments") / 4;
    const char *digits = string_of(item_of(details, "moments", from), "judged_ranges");
    size_t first = strcspn(digits, "1");
    assert_between(first, 2, strlen(digits) - 1);
    for (size_t length = first - 1; length <= first; length++) {
        const char *verdicts =
            output_of("$TENURE report recording --json --since %fs --until %fs",
                      number_of(item_of(details, "moments", from), "time_s") - 1e-5,
                      number_of(item_of(details, "moments", from + length), "time_s") + 1e-5);
        assert_int_equal(
            json_is_array(json_object_get(process_in(parse_json(verdicts), 0), "judged_s")),
            length == first);
    }
}

static void a_full_recording_makes_a_small_page_that_still_adds_up(void **state) {
    output_of(RECORD_MANY_STACKS " 14 0");
    assert_between(strtod(output_of("du -sb recording"), NULL), 55e6, 70e6);
    const char *page = page_of("");
    assert_between((double)strlen(page), 0, 3e6);
    json_t *details = details_in(page);
    assert_true(size_of(details, "sites") < number_of(details, "site_count"));
    double live = number_of(only_process_in("recording"), "live_bytes");
    assert_near(stacked_at_end(details), live, 0.001);
    assert_near(flame_at_depth(details, 0), live, 0.001);
    assert_near(flame_at_depth(details, 1), live, 0.001);
}

static void a_thousand_processes_make_a_small_page(void **state) {
    output_of(RECORD_MANY_STACKS " 0 1000");
    const char *page = page_of("");
    assert_between((double)strlen(page), 0, 3e6);
    assert_int_equal(number_of(data_in(page), "process_count"), 1001);
    assert_true(number_of(details_in(page), "site_count") >= 1000); /* the parent is first */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(series_and_ages_agree_with_the_report),
        TEST(names_cannot_end_the_element_that_holds_them),
        TEST(source_lines_are_only_those_that_were_built),
        TEST(it_goes_with_json_the_gate_and_filters),
        TEST(the_file_is_written_whole_or_not_at_all),
        TEST(the_page_knows_which_ranges_get_a_verdict),
        TEST(a_full_recording_makes_a_small_page_that_still_adds_up),
        TEST(a_thousand_processes_make_a_small_page),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
