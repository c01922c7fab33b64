#include "tests/docs/manual.h"

glob_t find_pages(void) {
    glob_t found = {0};
    if (glob("README.md", 0, NULL, &found) || glob("docs/*.md", GLOB_APPEND, NULL, &found)) {
        fprintf(stderr, "the manual is missing\n");
        exit(1);
    }
    return found;
}

static fenced_block open_block(const char *info) {
    int length = (int)strcspn(info, " ");
    return (fenced_block){text("%.*s", length, info), info + length + strspn(info + length, " "),
                          ""};
}

manual_page read_page(const char *path) {
    manual_page page = {.prose = ""};
    fenced_block *open = NULL;
    for (const char *rest = output_of("cat '%s'", path); *rest;) {
        size_t length = strcspn(rest, "\n");
        const char *line = text("%.*s", (int)length, rest);
        rest += length + (rest[length] == '\n');
        const char *start = line + strspn(line, " ");
        bool is_fence = strncmp(start, "```", 3) == 0 || strncmp(start, "~~~", 3) == 0;
        if (is_fence && open) {
            open = NULL;
        } else if (is_fence) {
            APPEND(page.blocks) = open_block(start + strspn(start, "`~ "));
            open = &page.blocks.items[page.blocks.count - 1];
        } else if (open) {
            open->body = text("%s%s\n", open->body, line);
        } else {
            page.prose = text("%s%s\n", page.prose, line);
        }
    }
    assert_null(open);
    return page;
}
