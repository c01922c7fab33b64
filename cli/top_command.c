#include "cli/commands.h"
#include "cli/terminal/terminal.h"
#include "cli/top/function_report.h"
#include "cli/view/nothing.h"

static const char help[] =
    "Usage: tenure top PATH [OPTION...]\n\n"
    "Lists functions by their share: inclusive of what they call, and exclusive.\n" PATH_HELP
    "\n" BY_HELP
    "  --function NAME       its callers, callees and stacks; can be a pattern, such as 'parse_*'\n"
    "  --threads             a table for each thread too\n"
    "  --no-wrappers         start each stack at its site, as the report does; --skip implies it\n"
    "  --json                write every function as JSON\n"
    "  --all                 list every function\n" FILTER_HELP NAMING_HELP "\n" STATUS_HELP;

enum { FUNCTION = 256, THREADS, NO_WRAPPERS };

static bool take_option(void *context, int option, char *value) {
    function_report *subject = context;
    subject->function = option == FUNCTION ? trimmed(value) : subject->function;
    subject->lists_threads |= option == THREADS;
    subject->skips_wrappers |= option == NO_WRAPPERS;
    return true;
}

static int write_functions(const function_report *subject) {
    if (!has_weights(subject->source, &subject->processes)) {
        return complain_of_nothing(subject->source, subject->by);
    }
    bool has_match = !subject->function;
    for (size_t i = 0; i < subject->whole.functions.count; i++) {
        has_match |= is_looked_at(subject, subject->whole.functions.items[i]);
    }
    if (!has_match) {
        complain(
            "no function matches --function %s; a pattern such as '*%s*' matches parts of names",
            subject->function, subject->function);
        return STATUS_NO_RESULT;
    }
    if (subject->source->options->wants_json) {
        put_document(functions_json(subject), stdout);
    } else {
        write_text_functions(subject);
    }
    return STATUS_OK;
}

static int show(void *context, view *source) {
    function_report *subject = context;
    subject->source = source;
    subject->by = source->options->by;
    subject->skips_wrappers |= source->options->skipped.count > 0;
    function_report_open(subject);
    int status = write_functions(subject);
    function_report_close(subject);
    return status;
}

int top_command(int argc, char **argv) {
    static const struct option options[] = {VALUED("by", BY),
                                            VALUED("function", FUNCTION),
                                            FLAG("threads", THREADS),
                                            FLAG("no-wrappers", NO_WRAPPERS),
                                            FLAG("json", JSON),
                                            FLAG("all", ALL),
                                            FILTER_OPTIONS,
                                            NAMING_OPTIONS,
                                            LAST_OPTIONS};
    return run_view(&(view_options){0},
                    &(view_syntax){help, options, NULL, take_option, &(function_report){0}}, argc,
                    argv, show);
}
