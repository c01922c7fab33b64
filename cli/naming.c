#include "cli/naming.h"

#include <sys/stat.h>

#include "cli/terminal.h"

static void add_word(word_list *list, const char *word) {
    list->count -= list->count > 0;
    APPEND(*list) = word;
    APPEND(*list) = NULL;
}

bool naming_take_option(naming_options *options, int option, const char *value) {
    struct stat status;
    if (option == DEBUG_DIR && (stat(value, &status) != 0 || !S_ISDIR(status.st_mode))) {
        complain("--debug-dir is '%s', which is not a folder", value);
        return false;
    }
    if (option == DEBUG_DIR || option == SKIP) {
        add_word(option == SKIP ? &options->skipped : &options->debug_folders, value);
    }
    return true;
}

void naming_free(naming_options *options) {
    free(options->skipped.items);
    free(options->debug_folders.items);
}
