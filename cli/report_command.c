#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/gate.h"
#include "cli/reading.h"
#include "cli/report.h"
#include "cli/terminal.h"

static const char help[] =
    "Usage: tenure report PATH [OPTION...]\n\n"
    "Says which code's memory is growing, how sure that is, and who holds it.\n" PATH_HELP "\n"
    "  --json                write every process and site as JSON\n"
    "  --all                 list every process and site, with whole stacks and chains\n" GATE_HELP
        NAMING_HELP "\n"
    "Exit status: 0; 1 if --fail-on matched; 2 for a wrong call; 3 if nothing could be read.\n";

enum { JSON = 256, ALL };

typedef struct report_call {
    report_options options;
    gate limits;
    bool wants_json, wants_help;
} report_call;

static bool take_options(report_call *call, int argc, char **argv) {
    static const struct option options[] = {
        {"json", no_argument, NULL, JSON},
        {"all", no_argument, NULL, ALL},
        GATE_OPTIONS,
        NAMING_OPTIONS,
        HELP_OPTION,
        {0},
    };
    for (int option; (option = next_option(argc, argv, ":h", options)) != OPTION_END;) {
        call->wants_json |= option == JSON;
        call->options.lists_all |= option == ALL;
        call->wants_help |= option == OPTION_HELP;
        if (option == OPTION_WRONG ||
            !gate_take_option(&call->limits, &call->options, option, optarg) ||
            !naming_take_option(&call->options.naming, option, optarg)) {
            return false;
        }
    }
    return true;
}

static int write_report(const report_call *call, const report *subject) {
    if (subject->processes.count == 0) {
        if (tenure_reader_problem(subject->reader, 0)) {
            complain_of_nothing_read(subject->reader);
        } else {
            complain("%s", subject->warnings.items[0]); /* that the chunks are foreign */
        }
        return STATUS_NOTHING_READ;
    }
    (call->wants_json ? write_json_report : write_text_report)(subject, stdout);
    fflush(stdout);
    return gate_fails(&call->limits, subject) ? STATUS_MATCHED : STATUS_OK;
}

static int carry_out(report_call *call, int argc, char **argv) {
    if (!take_options(call, argc, argv)) {
        return STATUS_WRONG_CALL;
    }
    if (call->wants_help) {
        fputs(help, stdout);
        return STATUS_OK;
    }
    const char *path = only_operand(argc, argv, "PATH");
    if (!path) {
        return STATUS_WRONG_CALL;
    }
    report subject;
    report_open(&subject, path, &call->options);
    int status = write_report(call, &subject);
    report_close(&subject);
    return status;
}

int report_command(int argc, char **argv) {
    report_call call = {0};
    int status = carry_out(&call, argc, argv);
    report_options_free(&call.options);
    return status;
}
