#include "cli/commands.h"
#include "cli/page/file.h"
#include "cli/report/gate.h"
#include "cli/view/json.h"
#include "cli/view/nothing.h"

enum { HTML = 256, NO_SOURCE };

static const char help[] =
    "Usage: tenure report PATH [OPTION...]\n\n"
    "Says which code's memory is growing, how sure that is, and who holds it.\n" PATH_HELP "\n"
    "  --json                write every process and site as JSON\n"
    "  --html FILE           also write a page with charts: one file that works offline\n"
    "  --no-source           leave lines of source code out of that page\n"
    "  --all                 list every process and site, with whole stacks and chains\n" GATE_HELP
        FILTER_HELP NAMING_HELP "\n"
    "Exit status: 0; 1 if --fail-on matched; 2 for a wrong call; 3 if nothing could be read,\n"
    "nothing matches, or the page could not be written.\n";

typedef struct report_call {
    report_options options;
    gate limits;
    const char *page_path; /* NULL if no page is wanted */
    bool omits_source;
} report_call;

static bool take_option(void *context, int option, char *value) {
    report_call *call = context;
    call->page_path = option == HTML ? value : call->page_path;
    call->omits_source |= option == NO_SOURCE;
    return gate_take_option(&call->limits, &call->options, option, value);
}

static int write_report(const report_call *call, const report *subject) {
    if (call->page_path && !write_page(subject, call->page_path, !call->omits_source)) {
        return STATUS_NO_RESULT;
    }
    if (subject->source->options->wants_json) {
        put_document(report_json(subject), stdout);
    } else {
        write_text_report(subject, stdout);
    }
    fflush(stdout);
    return gate_fails(&call->limits, subject) ? STATUS_MATCHED : STATUS_OK;
}

static int show(void *context, view *source) {
    const report_call *call = context;
    report subject;
    report_open(&subject, source, &call->options);
    int status = report_has_content(&subject) ? write_report(call, &subject)
                                              : complain_of_nothing(source, BY_LIVE);
    report_close(&subject);
    return status;
}

int report_command(int argc, char **argv) {
    static const struct option options[] = {
        FLAG("json", JSON), FLAG("all", ALL), VALUED("html", HTML), FLAG("no-source", NO_SOURCE),
        GATE_OPTIONS,       FILTER_OPTIONS,   NAMING_OPTIONS,       LAST_OPTIONS};
    report_call call = {0};
    int status =
        run_view(&(view_options){0}, &(view_syntax){help, options, NULL, take_option, &call}, argc,
                 argv, show);
    string_list_free(&call.options.suppressed);
    return status;
}
