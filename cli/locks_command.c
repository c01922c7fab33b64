#include "cli/commands.h"
#include "cli/locks/lock_report.h"
#include "cli/view/nothing.h"

static const char help[] =
    "Usage: tenure locks PATH [OPTION...]\n\n"
    "Says which code waits for locks, in a recording that was made with --locks.\n" PATH_HELP "\n"
    "  --json                write every site, and the longest waits, as JSON\n"
    "  --all                 list every site, with its whole stack\n" RANGE_HELP
    "  --thread NAME|ID      only that thread's waits\n"
    "  --type KIND           only that kind of lock, such as mutex or 'write lock'\n" NAMING_HELP
    "\n" STATUS_HELP;

static int show(void *unused, view *source) {
    (void)unused;
    lock_report subject = lock_report_open(source);
    int status = STATUS_OK;
    if (subject.processes.count == 0 ||
        (subject.processes.items->waits == 0 && filters_samples(&source->options->chosen))) {
        status = complain_of_nothing(source, BY_WAIT);
    } else if (source->options->wants_json) {
        put_document(locks_json(&subject), stdout);
    } else {
        write_text_locks(&subject);
    }
    lock_report_close(&subject);
    return status;
}

int locks_command(int argc, char **argv) {
    static const struct option options[] = {
        FLAG("json", JSON),   FLAG("all", ALL), RANGE_OPTIONS, VALUED("thread", THREAD),
        VALUED("type", TYPE), NAMING_OPTIONS,   LAST_OPTIONS};
    return run_view(&(view_options){0}, &(view_syntax){.help = help, .options = options}, argc,
                    argv, show);
}
