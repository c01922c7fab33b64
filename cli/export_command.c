#include <strings.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/export/formats.h"
#include "cli/terminal/output_file.h"
#include "cli/terminal/terminal.h"

static const char help[] =
    "Usage: tenure export PATH --format FORMAT -o FILE [OPTION...]\n\n"
    "Writes a recording for another viewer, or for a fleet's monitoring.\n" PATH_HELP "\n"
    "  --format pprof        for 'go tool pprof' and its like\n"
    "           folded       a line for each stack, for flame graphs\n"
    "           jfr          one process's chunks, whole, as one file\n"
    "           prometheus   sites and verdicts, for node_exporter's textfile collector\n"
    "  -o, --output FILE     is replaced once the export is whole; - is standard output\n\n"
    "For pprof and folded:\n" BY_HELP "  --no-wrappers         start each stack at its site, as "
    "the report does; --skip implies it\n\n"
    "For all formats (jfr takes only the times, --pid and --debug-dir):\n" FILTER_HELP NAMING_HELP
    "\n"
    "Exit status: 0; 2 for a wrong call; 3 if nothing could be read, nothing matches, or FILE\n"
    "could not be written.\n";

typedef struct export_format {
    const char *name;
    int (*write)(export_job *job);
    bool is_binary;
    bool is_of_stacks;      /* by one measure */
    bool copies_chunks;     /* and so cannot leave samples out */
    bool is_world_readable; /* whatever the umask, since another user collects it */
} export_format;

static const export_format formats[] = {
    {"pprof", export_pprof, .is_binary = true, .is_of_stacks = true},
    {"folded", export_folded, .is_of_stacks = true},
    {"jfr", export_jfr, .is_binary = true, .copies_chunks = true},
    {"prometheus", export_prometheus, .is_world_readable = true},
};

#define FORMAT_NAMES "pprof, folded, jfr or prometheus"

typedef struct export_call {
    const export_format *format;
    const char *output;
    bool skips_wrappers;
} export_call;

enum { OUTPUT = 'o', FORMAT = 256, NO_WRAPPERS };

static bool take_format(export_call *call, const char *name) {
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        if (strcasecmp(name, formats[i].name) == 0) {
            call->format = &formats[i];
            return true;
        }
    }
    complain("--format is '%s', but must be " FORMAT_NAMES, name);
    return false;
}

static bool take_option(void *context, int option, char *value) {
    export_call *call = context;
    bool is_taken = option != FORMAT || take_format(call, trimmed(value));
    call->output = option == OUTPUT ? value : call->output;
    call->skips_wrappers |= option == NO_WRAPPERS;
    return is_taken;
}

/* NULL if the call makes sense. */
static const char *fault_of(const export_call *call, const view *source) {
    const export_format *format = call->format;
    const view_options *options = source->options;
    if (!format) {
        return "export needs a --format: " FORMAT_NAMES;
    }
    if (!call->output || !*call->output) {
        return "export needs -o FILE, or -o - for standard output";
    }
    if (!format->is_of_stacks && (options->by != BY_LIVE || call->skips_wrappers)) {
        return "--by and --no-wrappers are for --format pprof and folded; the others have every "
               "measure";
    }
    if (format->copies_chunks && (filters_samples(&options->chosen) || options->skipped.count)) {
        return "--format jfr copies whole chunks, so --thread, --heap, --type, --min-age and "
               "--skip do not apply; --format pprof takes them";
    }
    if (format->is_binary && is_standard_output(call->output) && isatty(STDOUT_FILENO)) {
        return "that format is binary, and not for a terminal: give -o FILE";
    }
    return is_same_file(call->output, source->path) ? "-o names the recording itself" : NULL;
}

static bool has_only_jvms(const view *source) {
    const tenure_process *process = NULL;
    size_t count = 0;
    while ((process = tenure_reader_process(source->reader, count)) && !process->is_tenure) {
        count++;
    }
    return count > 0 && !process;
}

static int show(void *context, view *source) {
    const export_call *call = context;
    const char *fault = fault_of(call, source);
    if (fault) {
        complain("%s", fault);
        return STATUS_WRONG_CALL;
    }
    if (!call->format->copies_chunks && has_only_jvms(source)) {
        complain("%s is a JVM's recording, whose samples have no weights; --format %s is for "
                 "tenure's own",
                 source->path, call->format->name);
        return STATUS_NO_RESULT;
    }
    output_file file;
    if (!output_file_open(&file, call->output, call->format->is_world_readable)) {
        return STATUS_NO_RESULT;
    }
    export_job job = {.source = source,
                      .skips_wrappers = call->skips_wrappers || source->options->skipped.count > 0,
                      .out = file.out};
    int status = call->format->write(&job);
    if (!output_file_close(&file, status == STATUS_OK)) {
        status = STATUS_NO_RESULT;
    }
    if (status == STATUS_OK) {
        put_warnings(&job.warnings, stderr);
    }
    string_list_free(&job.warnings);
    return status;
}

int export_command(int argc, char **argv) {
    static const struct option options[] = {VALUED("format", FORMAT),
                                            VALUED("output", OUTPUT),
                                            VALUED("by", BY),
                                            FLAG("no-wrappers", NO_WRAPPERS),
                                            FILTER_OPTIONS,
                                            NAMING_OPTIONS,
                                            LAST_OPTIONS};
    return run_view(&(view_options){0},
                    &(view_syntax){help, options, "o:", take_option, &(export_call){0}}, argc, argv,
                    show);
}
