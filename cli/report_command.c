#include "cli/commands.h"
#include "cli/gate.h"
#include "cli/json_parts.h"

static const char help[] =
    "Usage: tenure report PATH [OPTION...]\n\n"
    "Says which code's memory is growing, how sure that is, and who holds it.\n" PATH_HELP "\n"
    "  --json                write every process and site as JSON\n"
    "  --all                 list every process and site, with whole stacks and chains\n" GATE_HELP
        FILTER_HELP NAMING_HELP "\n"
    "Exit status: 0; 1 if --fail-on matched; 2 for a wrong call; 3 if nothing could be read, "
    "or\nnothing matches.\n";

typedef struct report_call {
    report_options options;
    gate limits;
} report_call;

static bool take_option(void *context, int option, char *value) {
    report_call *call = context;
    return gate_take_option(&call->limits, &call->options, option, value);
}

static int write_report(const report_call *call, const report *subject) {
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
    static const struct option options[] = {FLAG("json", JSON), FLAG("all", ALL), GATE_OPTIONS,
                                            FILTER_OPTIONS,     NAMING_OPTIONS,   LAST_OPTIONS};
    report_call call = {0};
    int status =
        run_view(&(view_options){0}, &(view_syntax){help, options, NULL, take_option, &call}, argc,
                 argv, show);
    suppressions_free(&call.options.suppressed);
    return status;
}
