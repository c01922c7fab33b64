/* What the manual refers to exists: pages, headings, files and options. */
#include <ctype.h>
#include <libgen.h>
#include <unistd.h>

#include "tests/docs/manual.h"

static glob_t pages;

/* In the checkout, since a page may link to any file there. */
static const char *source_of(const char *page) {
    return output_of("realpath -z $ROOT/%s", page);
}

static const char *prose_of(const char *path) {
    manual_page page = read_page(path);
    free(page.blocks.items);
    return page.prose;
}

/* As GitHub makes them: lower case, hyphens for spaces, and no other punctuation. */
static const char *anchors_of(const char *path) {
    const char *anchors = " ";
    for (const char *at = text("\n%s", prose_of(path)); (at = strstr(at, "\n#"));) {
        for (at += 1 + strspn(at + 1, "# "); *at != '\n'; at++) {
            if (isalnum((unsigned char)*at) || strchr(" -_", *at)) {
                anchors = text("%s%c", anchors, *at == ' ' ? '-' : tolower(*at));
            }
        }
        anchors = text("%s ", anchors);
    }
    return anchors;
}

static bool resolves(const char *page, const char *link) {
    int length = (int)strcspn(link, "#");
    const char *file =
        length ? text("%s/%.*s", dirname((char *)text("%s", page)), length, link) : page;
    return access(file, F_OK) == 0 &&
           (!link[length] || strstr(anchors_of(file), text(" %s ", link + length + 1)));
}

static void every_link_resolves(void **state) {
    const char *broken = "";
    size_t count = 0;
    for (size_t i = 0; i < pages.gl_pathc; i++) {
        const char *page = source_of(pages.gl_pathv[i]);
        for (const char *at = prose_of(page); (at = strstr(at, "](")); count++) {
            at += strlen("](");
            const char *link = text("%.*s", (int)strcspn(at, ")"), at);
            if (!strstr(link, "://") && !resolves(page, link)) {
                broken = text("%s%s: %s\n", broken, pages.gl_pathv[i], link);
            }
        }
    }
    assert_string_equal(broken, "");
    assert_true(count > pages.gl_pathc);
    assert_false(resolves(source_of("README.md"), "docs/none.md"));
    assert_false(resolves(source_of("README.md"), "docs/report.md#site"));
}

static void the_readme_links_to_every_page(void **state) {
    const char *readme = prose_of(source_of("README.md"));
    for (size_t i = 1; i < pages.gl_pathc; i++) {
        assert_contains(readme, text("](%s)", pages.gl_pathv[i]));
    }
}

static void no_command_hides_in_a_block_of_output(void **state) {
    for (size_t i = 0; i < pages.gl_pathc; i++) {
        manual_page page = read_page(source_of(pages.gl_pathv[i]));
        for (size_t j = 0; j < page.blocks.count; j++) {
            const char *lines = text("\n%s", page.blocks.items[j].body);
            if (!page.blocks.items[j].language[0]) {
                assert_lacks(lines, "\ntenure ");
                assert_lacks(lines, "\nscripts/");
                assert_lacks(lines, "\n$ ");
            }
        }
        free(page.blocks.items);
    }
}

static void the_commands_page_has_the_options_of_the_help_and_no_others(void **state) {
    const char *options =
        "grep -oE -- '--[a-z][a-z-]+' | grep -vxE -- '--(help|version)' | sort -u";
    const char *in_help =
        output_of("for command in $($TENURE --help | awk '/^  [a-z]+  / {print $1}'); do "
                  "$TENURE $command --help; done | %s",
                  options);
    assert_contains(in_help, "--fail-on\n");
    assert_string_equal(output_of("<$ROOT/docs/commands.md %s", options), in_help);
}

int main(void) {
    pages = find_pages();
    const struct CMUnitTest tests[] = {
        TEST(every_link_resolves),
        TEST(the_readme_links_to_every_page),
        TEST(no_command_hides_in_a_block_of_output),
        TEST(the_commands_page_has_the_options_of_the_help_and_no_others),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    globfree(&pages);
    return failures;
}
