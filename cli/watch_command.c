#include <fts.h>
#include <unistd.h>

#include "base/hash.h"
#include "cli/commands.h"
#include "cli/report/report.h"
#include "cli/terminal/terminal.h"
#include "cli/view/json.h"
#include "cli/view/nothing.h"
#include "platform/process.h"

static const char help[] =
    "Usage: tenure watch PATH [OPTION...]\n\n"
    "Shows the report, and again as chunks arrive, until no recorded process is running.\n"
    "PATH is a recording's folder, or one process's folder in it.\n\n"
    "  --json                write each report as one line of JSON\n"
    "  --all                 list every process and site, with whole stacks and "
    "chains\n" FILTER_HELP NAMING_HELP "\n" STATUS_HELP;

enum { PAUSE_US = 1000000 };

typedef LIST(process_identity) process_list;

/* Changes when a file comes or goes. */
static uint64_t fingerprint_of(const char *path) {
    uint64_t sum = 0;
    FTS *walk = fts_open((char *[]){(char *)path, NULL},
                         FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
        sum += XXH3_64bits(entry->fts_path, entry->fts_pathlen);
    }
    if (walk) {
        fts_close(walk);
    }
    return sum;
}

static void put_report(const report *subject, bool is_first) {
    if (subject->source->options->wants_json) {
        put_document_as_line(report_json(subject), stdout);
    } else {
        if (!clear_screen(stdout) && !is_first) {
            puts("\n----\n");
        }
        write_text_report(subject, stdout);
    }
    fflush(stdout);
}

static process_list running_in(const view *source) {
    process_list running = {0};
    const tenure_process *process = NULL;
    for (size_t i = 0; (process = tenure_reader_process(source->reader, i)); i++) {
        int wanted = source->options->chosen.pid;
        /* After an exec, the next program has yet to write its first chunk. */
        bool may_go_on =
            process->end == TENURE_END_RUNNING ||
            (process->end == TENURE_END_EXEC && process_is_running(process_identify(process->pid)));
        if (may_go_on && (!wanted || wanted == process->pid)) {
            APPEND(running) = process_identify(process->pid);
        }
    }
    return running;
}

static void await_change(const char *path, uint64_t fingerprint, const process_list *running) {
    for (bool has_changed = false; !has_changed;) {
        usleep(PAUSE_US);
        has_changed = fingerprint_of(path) != fingerprint;
        for (size_t i = 0; i < running->count; i++) {
            has_changed |= !process_is_running(running->items[i]);
        }
    }
}

static int watch(const char *path, const view_options *options) {
    int status = GO_ON;
    for (size_t shown = 0, misses = 0; status == GO_ON;) {
        uint64_t fingerprint = fingerprint_of(path);
        view source = view_open(path, options);
        report_options plain = {0};
        report subject;
        report_open(&subject, &source, &plain);
        process_list running = running_in(&source);
        bool has_content = report_has_content(&subject);
        bool has_yet_to_begin = !tenure_reader_process(source.reader, 0) && is_folder(path);
        if (has_content) {
            put_report(&subject, shown++ == 0);
        }
        if ((running.count == 0 && !has_yet_to_begin) || ferror(stdout)) {
            status = has_content ? STATUS_OK : complain_of_nothing(&source, BY_LIVE);
        } else if (has_yet_to_begin) {
            show_progress("Waiting for the first checkpoint");
        } else if (!has_content && misses++ == 0) {
            complain_of_nothing(&source, BY_LIVE);
        }
        report_close(&subject);
        view_close(&source);
        if (status == GO_ON) {
            await_change(path, fingerprint, &running);
        }
        free(running.items);
    }
    return status;
}

int watch_command(int argc, char **argv) {
    static const struct option known[] = {FLAG("json", JSON), FLAG("all", ALL), FILTER_OPTIONS,
                                          NAMING_OPTIONS, LAST_OPTIONS};
    view_options options = {0};
    int status =
        view_options_parse(&options, &(view_syntax){.help = help, .options = known}, argc, argv);
    if (status == GO_ON) {
        const char *path = only_operand(argc, argv, "PATH");
        status = path ? watch(path, &options) : STATUS_WRONG_CALL;
    }
    view_options_free(&options);
    return status;
}
