#include "cli/page/file.h"

#include "cli/page/data.h"
#include "cli/page/web/template.h"
#include "cli/terminal/output_file.h"
#include "cli/terminal/terminal.h"

static void put_page(const char *data, FILE *out) {
    const char *place = strstr(page_template, PAGE_DATA_MARK);
    fwrite(page_template, 1, (size_t)(place - page_template), out);
    fputs(data, out);
    fputs(place + strlen(PAGE_DATA_MARK), out);
}

bool write_page(const report *subject, const char *path, bool has_source) {
    show_progress("Making the page");
    char *data = page_data(subject, has_source);
    show_progress(NULL);
    output_file file;
    bool is_open = output_file_open_path(&file, path, false);
    if (is_open) {
        put_page(data, file.out);
    }
    free(data);
    return is_open && output_file_close(&file, true);
}
