#include <strings.h>

#include "cli/commands.h"
#include "cli/terminal/terminal.h"
#include "cli/usage/usage_report.h"
#include "cli/view/nothing.h"
#include "probes/usage/chart.h"

static const char help[] =
    "Usage: tenure usage PATH [OPTION...]\n\n"
    "Charts time and memory over the run: each between its low and high water, and its "
    "changes.\n" PATH_HELP "\n"
    "  --json                write every snapshot as JSON\n"
    "  --all                 chart every snapshot and process, not a choice of them\n"
    "  --metrics LIST        some of wall, user, system, utilization, cores, resident, virtual,\n"
    "                        peak, data and shared\n" RANGE_HELP "\n" STATUS_HELP;

enum { METRICS = 256 };

static bool take_metrics(void *metrics, int option, char *list) {
    (void)option;
    char *rest = NULL;
    const char *word = strtok_r(list, ", ", &rest);
    do {
        int metric = 0;
        while (metric < METRIC_COUNT && (!word || strcasecmp(word, metric_names[metric]) != 0)) {
            metric++;
        }
        if (metric == METRIC_COUNT) {
            complain("there is no metric '%s'; 'tenure usage --help' lists them", word ? word : "");
            return false;
        }
        *(uint64_t *)metrics |= TENURE_METRIC_BIT(metric);
    } while ((word = strtok_r(NULL, ", ", &rest)));
    return true;
}

static int show(void *metrics, view *source) {
    usage_report subject = usage_report_open(source, *(uint64_t *)metrics);
    int status = STATUS_OK;
    if (subject.processes.count == 0) {
        status = complain_of_nothing(source, BY_LIVE);
    } else if (source->options->wants_json) {
        put_document(usage_json(&subject), stdout);
    } else {
        write_text_usage(&subject);
    }
    usage_report_close(&subject);
    return status;
}

int usage_command(int argc, char **argv) {
    static const struct option options[] = {FLAG("json", JSON), FLAG("all", ALL),
                                            VALUED("metrics", METRICS), RANGE_OPTIONS,
                                            LAST_OPTIONS};
    return run_view(&(view_options){0},
                    &(view_syntax){help, options, NULL, take_metrics, &(uint64_t){0}}, argc, argv,
                    show);
}
