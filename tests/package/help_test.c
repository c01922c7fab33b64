/* The man pages and the completions, which are made from --help. */
#include "tests/support/harness.h"

#define MAN "LC_ALL=C MANWIDTH=100 man --warnings -l $ROOT/dist/share/man/"
#define COMMANDS "$($TENURE --help | awk '/^  [a-z]/ {print $1}')"

static void the_man_page_has_every_word_of_the_help(void **state) {
    outcome page = run(MAN "man1/tenure.1 | tee page");
    assert_string_equal(page.err, "");
    assert_contains(page.out, "\n       --since, --until TIME\n");
    assert_contains(page.out, "\n       --format folded\n");
    const char *missing = output_of(
        "for command in " COMMANDS "; do comm -23 "
        "<($TENURE $command --help | sed s/Usage:// | tr -s ' \\n' '\\n' | grep . | sort -u) "
        "<(sed -n \"/^TENURE ${command^^}$/,/^[A-Z]/p\" page | tr -s ' \\n' '\\n' | sort -u); "
        "done");
    assert_string_equal(missing, "");
}

static void the_library_s_page_has_an_example_that_records(void **state) {
    install_in("prefix");
    assert_string_equal(run(MAN "man3/libtenure.3 >page").err, "");
    output_of("sed -n '/^EXAMPLES/,/^SEE/{/^ /p}' page >example.c && "
              "cc -Wall -Werror example.c $(pkg-config --cflags --libs tenure) && "
              "TENURE_OPTIONS=interval=1 ./a.out");
    assert_int_equal(number_of(only_process_in("recording"), "live_bytes"), 9999 * 256);
}

static const char *const shells[] = {"bash", "zsh"};

/* `lines` are the shell's words. */
static const char *completed(const char *shell, const char *lines) {
    return output_of("TERM=xterm %s $ROOT/tests/package/complete.%s %s", shell, shell, lines);
}

static void a_tab_completes_commands_values_and_paths(void **state) {
    static const char *const cases[][2] = {
        {"tenure rep", "ort"},
        {"tenure help exp", "ort"},
        {"tenure --v", "ersion"},
        {"tenure run --background al", "ways"},
        {"tenure run --rotate a", "uto"},
        {"tenure run -o out --seed 1 sha256s", "um"},
        {"tenure run -- sha256s", "um"},
        {"tenure run -- cat no", "tes.txt"},
        {"tenure run cat --backg", ""},
        {"tenure report no", "tes.txt"},
        {"tenure report --suppressions no", "tes.txt"},
        {"tenure report --min-age no", ""},
        {"tenure report --backg", ""},
        {"tenure export x --format=pp", "rof"},
        {"tenure export x --format prom", "etheus"},
        {"tenure top x --json --by w", "ait"},
    };
    const char *typed = "";
    const char *wanted = "";
    for (size_t i = 0; i < COUNT(cases); i++) {
        typed = text("%s '%s'", typed, cases[i][0]);
        wanted = text("%s%s%s\n", wanted, cases[i][0], cases[i][1]);
    }
    output_of("touch notes.txt");
    for (size_t i = 0; i < COUNT(shells); i++) {
        assert_string_equal(completed(shells[i], typed), wanted);
    }
}

static void every_option_that_the_help_lists_is_completed(void **state) {
    output_of("for command in " COMMANDS
              "; do $TENURE $command --help | grep -oE '^  (-[-a-z]*,? )+' | "
              "grep -oE -- '--[-a-z]{4,}' | sed \"s/^/tenure $command /\"; done >whole");
    output_of(
        "sed -i '/top --thread/d' whole && sed 's/.$//' whole >typed"); /* those two begin alike */
    assert_true(count_of(output_of("cat whole"), "\n") > 60);
    for (size_t i = 0; i < COUNT(shells); i++) {
        const char *lines = output_of("mapfile -t lines <typed; TERM=xterm %s "
                                      "$ROOT/tests/package/complete.%s \"${lines[@]}\" | tr -d =",
                                      shells[i], shells[i]);
        assert_string_equal(lines, output_of("cat whole"));
    }
}

static void the_words_that_are_offered_are_in_the_option_s_help(void **state) {
    const char *unknown = output_of(
        "sed -n \"s/^ *\\['\\(.*\\)'\\]='[^ ]* \\(.*\\)'$/\\1 \\2/p\" "
        "$ROOT/dist/share/bash-completion/completions/tenure | grep . | "
        "while read -r command option words; do for word in $words; do $TENURE $command --help | "
        "grep -A3 -e \"^  $option \" | grep -w $word >/dev/null || echo $option $word; done; done");
    assert_string_equal(unknown, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_man_page_has_every_word_of_the_help),
        TEST(the_library_s_page_has_an_example_that_records),
        TEST(a_tab_completes_commands_values_and_paths),
        TEST(every_option_that_the_help_lists_is_completed),
        TEST(the_words_that_are_offered_are_in_the_option_s_help),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
