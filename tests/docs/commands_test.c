/* Runs the shell blocks of each page of the manual. docs/contributing.md says what they can use. */
#include <unistd.h>

#include "tests/docs/manual.h"

static bool is_shell(const fenced_block *block) {
    return strstr(" sh bash zsh shell console ", text(" %s ", block->language)) != NULL;
}

static const char *script_of(const char *path) {
    manual_page page = read_page(path);
    const char *script = "";
    for (size_t i = 0; i < page.blocks.count; i++) {
        const fenced_block *block = &page.blocks.items[i];
        if (is_shell(block) && strcmp(block->label, "not-run") != 0) {
            script = text("%s%s", script, block->body);
        } else if (!is_shell(block) && block->label[0]) {
            script = text("%scat >'%s' <<'END_OF_BLOCK'\n%sEND_OF_BLOCK\n", script, block->label,
                          block->body);
        }
    }
    free(page.blocks.items);
    return script;
}

static void save(const char *name, const char *contents) {
    FILE *file = fopen(name, "w");
    assert_non_null(file);
    fputs(contents, file);
    assert_int_equal(fclose(file), 0);
}

/* `set -e` lets the left side of && fail, so the status is also checked before each new line. */
#define STRICT_SHELL                                                                       \
    "set -euo pipefail\n"                                                                  \
    "trap 'echo \"failed: $BASH_COMMAND\" >&2' ERR\n"                                      \
    "trap 'jobs -pr | xargs -r kill -9 || true' EXIT\n"                                    \
    "trap '(($? == 0 || LINENO == line)) || { echo \"failed before: $BASH_COMMAND\" >&2; " \
    "exit 1; }; line=$LINENO' DEBUG\n"

/* Both streams are in `out`, as a reader would see them. */
static outcome follow(const char *path) {
    save("page.sh", text("line=0\n" STRICT_SHELL "%s\ntrue\n", script_of(path)));
    output_of("rm -rf home && mkdir home && cp -rL $ROOT/examples $ROOT/tests/docs/server home && "
              "cp /bin/true home/tests");
    install_in("home/.local");
    return run("cd home && env -u PKG_CONFIG_PATH HOME=$PWD PATH=$PWD/.local/bin:$PATH "
               "bash ../page.sh 2>&1 </dev/null");
}

static const char *output_of_page(const char *page) {
    outcome result = follow(project_file(page));
    if (result.status != 0) {
        fputs(result.out, stderr);
        fail_msg("a command in %s failed", page);
    }
    return result.out;
}

static void the_page_s_commands_succeed(void **state) {
    output_of_page(*state);
}

/* The sites under the first or a later title GROWING. */
static const char *growing_sites(const char *printed, int earlier_titles) {
    for (int i = 0; i <= earlier_titles; i++) {
        assert_contains(printed, "\nGROWING ");
        printed = strstr(printed, "\nGROWING ") + 1;
    }
    return text("%.*s", (int)(strstr(printed, "\n\n") - printed), printed);
}

static void the_tutorial_names_the_leak_as_it_says(void **state) {
    const char *printed_and_quoted[] = {output_of_page(*state),
                                        output_of("cat $ROOT/%s", (const char *)*state)};
    for (size_t i = 0; i < COUNT(printed_and_quoted); i++) {
        assert_contains(growing_sites(printed_and_quoted[i], 0), "sqlite3_prepare_v2");
        assert_contains(growing_sites(printed_and_quoted[i], 1), "find_customer  shop.c:18");
        assert_contains(growing_sites(printed_and_quoted[i], 1), "held by db");
    }
}

static int status_of_page(const char *markdown) {
    save("page.md", markdown);
    return follow("page.md").status;
}

static void a_failure_anywhere_in_a_block_is_noticed(void **state) {
    assert_int_equal(status_of_page("```text a\nb\n```\n```sh\ngrep b a\n```\n"), 0);
    assert_int_equal(status_of_page("```sh not-run\nfalse\n```\n"), 0);
    assert_int_not_equal(status_of_page("```sh\ntenure report --wrong\ntrue\n```\n"), 0);
    assert_int_not_equal(status_of_page("```sh\nfalse && true\ntrue\n```\n"), 0);
    assert_int_not_equal(status_of_page("```sh\ntrue\nfalse && true\n```\n"), 0);
    assert_int_not_equal(status_of_page("- item\n  ```bash\n  false | cat\n  ```\n"), 0);
}

int main(void) {
    glob_t pages = find_pages();
    struct CMUnitTest tests[pages.gl_pathc + 1];
    for (size_t i = 0; i < pages.gl_pathc; i++) {
        tests[i] = strcmp(pages.gl_pathv[i], "docs/tutorial.md") == 0
                       ? (struct CMUnitTest)TEST(the_tutorial_names_the_leak_as_it_says)
                       : (struct CMUnitTest)TEST(the_page_s_commands_succeed);
        tests[i].name = tests[i].initial_state = pages.gl_pathv[i];
    }
    tests[pages.gl_pathc] = (struct CMUnitTest)TEST(a_failure_anywhere_in_a_block_is_noticed);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    globfree(&pages);
    return failures;
}
