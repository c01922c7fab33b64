#include <stdio.h>
#include <stdlib.h>

#include "options/settings.h"
#include "tests/support/harness.h"

static settings parsed;

static const tenure_options *parse(const char *list) {
    settings_init(&parsed);
    if (!settings_take_list(&parsed, list)) {
        fail_msg("%s: %s", list, parsed.error);
    }
    return &parsed.options;
}

static void a_size_reads_the_same_however_it_is_typed(void **state) {
    const char *lists[] = {"interval=65536",      "interval=64k",
                           "interval=64K",        "interval=64KiB",
                           "interval=64Ki",       "interval='64k'",
                           "interval = 64 kB , ", ",INTERVAL=0.0625M",
                           "--interval=\"64k\"",  "interval=1,interval=64k\r\n"};
    for (size_t i = 0; i < COUNT(lists); i++) {
        assert_int_equal(parse(lists[i])->interval, 65536);
    }
    assert_int_equal(parse("max_disk=1.5 MB")->max_disk, 1572864);
    assert_int_equal(parse("interval=4k,interval=AUTO")->interval, 0);
}

static void durations_and_percentages_take_their_units(void **state) {
    assert_true(parse("rotate=500ms")->rotate_seconds == 0.5);
    assert_true(parse("rotate=.5")->rotate_seconds == 0.5);
    assert_true(parse("rotate=2 min")->rotate_seconds == 120);
    assert_true(parse("rotate=1h30m")->rotate_seconds == 5400);
    assert_true(parse("rotate=1 h 2 min 3.5s")->rotate_seconds == 3723.5);
    assert_true(parse("budget=2.5%")->budget_percent == 2.5);
    assert_int_equal(parse("background=Always")->background, TENURE_BACKGROUND_ALWAYS);
}

static void a_switch_may_stand_alone_or_take_a_word(void **state) {
    assert_int_equal(parse("paths, seed=1")->paths, TENURE_PATHS_AT_EXIT);
    assert_int_equal(parse("paths=Off")->paths, TENURE_PATHS_NEVER);
    assert_int_equal(parse("paths,--no_paths")->paths, TENURE_PATHS_NEVER);
}

static void a_seed_of_zero_is_not_random(void **state) {
    assert_int_not_equal(parse("seed=0")->seed, 0);
    assert_int_equal(parse("seed=18446744073709551614")->seed, UINT64_MAX - 1);
}

static void a_folder_may_have_spaces_commas_quotes_and_accents(void **state) {
    parse("directory= my café ,seed=1");
    assert_string_equal(parsed.directory, "my café");
    parse("directory=\" a, \\\"b\\\" \\\\ \",seed=1");
    assert_string_equal(parsed.directory, " a, \"b\" \\ ");
}

static void a_list_reads_the_same_however_it_is_parted_and_quoted(void **state) {
    const char *lists[] = {
        "directory=/h/a b,rotate=90,locks",    "directory=/h/a b rotate=1m 30s locks",
        "directory=/h/a b:rotate=90:locks",    "locks; rotate=90; directory=/h/a b;",
        "rotate=90 directory=/h/a b locks",    "directory=/h/a b locks rotate=90",
        "rotate=90,directory='/h/a b' locks",  "rotate=90,directory=\"/h/a b\":locks",
        "directory=~/a b\nrotate=90\nlocks\n", "--locks --rotate='90' --directory='~/a b'"};
    setenv("HOME", "/h", 1);
    for (size_t i = 0; i < COUNT(lists); i++) {
        const tenure_options *options = parse(lists[i]);
        assert_string_equal(parsed.directory, "/h/a b");
        assert_true(options->rotate_seconds == 90 && options->locks);
    }
    unsetenv("HOME");
    assert_false(settings_take_list(&parsed, "directory=~/a"));
    assert_contains(parsed.error, "HOME is not set");
}

static void what_only_looks_like_syntax_stays_in_a_folder_s_name(void **state) {
    const char *names[] = {"/run/12:30:05", "/a:",  "Ann's and Bob's", "'tis",      "'a'b",
                           "/my locks",     "~old", "/a/~/b",          "/a id=5;b", "/a seed bank"};
    for (size_t i = 0; i < COUNT(names); i++) {
        char list[64];
        snprintf(list, sizeof list, "directory=%s ,seed=1", names[i]);
        assert_false(parse(list)->locks);
        assert_string_equal(parsed.directory, names[i]);
    }
}

static void a_wrong_option_is_named(void **state) {
    const char *cases[][2] = {
        {"interval=64q", "interval is '64q'"},
        {"interval=0", "from 1 to 1T"},
        {"interval=-4k", "interval is '-4k'"},
        {"interval=.", "interval is '.'"},
        {"interval=", "interval is ''"},
        {"budget=0,5", "budget is '0'"},
        {"max-disk=1,5M", "max-disk is '1'"},
        {"max-memory=1M", "from 4M"},
        {"rotate=5 parsecs", "rotate is '5 parsecs'"},
        {"rotate=1h30", "rotate is '1h30'"},
        {"rotate=1 30s", "rotate is '1 30s'"},
        {"rotate=5s1h", "rotate is '5s1h'"},
        {"rotate=1:30", "rotate is '1:30'"},
        {"interval=1M512k", "interval is '1M512k'"},
        {"interval=64k rotat=5s", "interval is '64k rotat=5s'"},
        {"directory='/a", "closing quote"},
        {"directory=~ann/a", "only ~/ is expanded"},
        {"seed=18446744073709551616", "whole number"},
        {"background=sometimes", "auto, always or never"},
        {"paths=maybe", "on or off"},
        {"intervall=64k", "no option 'intervall'"},
        {"directory=a,b", "quote a value that has a comma"},
        {"directory=\"a", "closing quote"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        settings_init(&parsed);
        assert_false(settings_take_list(&parsed, cases[i][0]));
        assert_contains(parsed.error, cases[i][1]);
    }
}

static void a_newer_struct_is_taken_unless_it_uses_its_new_fields(void **state) {
    struct {
        tenure_options known;
        uint64_t added;
    } newer = {TENURE_OPTIONS_INIT, 0};
    newer.known.struct_size = sizeof newer;
    newer.known.max_disk = 1 << 20;
    settings_init(&parsed);
    assert_true(settings_take_struct(&parsed, &newer.known));
    assert_int_equal(parsed.options.max_disk, 1 << 20);
    assert_int_equal(parsed.options.max_memory, 32 << 20);
    newer.added = 1;
    assert_false(settings_take_struct(&parsed, &newer.known));
    assert_false(settings_take_struct(&parsed, &(tenure_options){0}));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_size_reads_the_same_however_it_is_typed),
        cmocka_unit_test(durations_and_percentages_take_their_units),
        cmocka_unit_test(a_switch_may_stand_alone_or_take_a_word),
        cmocka_unit_test(a_seed_of_zero_is_not_random),
        cmocka_unit_test(a_folder_may_have_spaces_commas_quotes_and_accents),
        cmocka_unit_test(a_list_reads_the_same_however_it_is_parted_and_quoted),
        cmocka_unit_test(what_only_looks_like_syntax_stays_in_a_folder_s_name),
        cmocka_unit_test(a_wrong_option_is_named),
        cmocka_unit_test(a_newer_struct_is_taken_unless_it_uses_its_new_fields),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
