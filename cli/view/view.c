#include "cli/view/view.h"

#include "analysis/own_wrappers.h"
#include "cli/terminal/status.h"
#include "cli/terminal/terminal.h"
#include "decoder/reader.h"

view view_open(const char *path, const view_options *options) {
    show_progress(options->hides_progress ? NULL : "Reading the recording");
    view source = {path,
                   options,
                   reader_open_run(path, options->run_id),
                   tenure_symbolizer_open(options->debug_folders.items),
                   {0}};
    if (!options->keeps_interpreter_frames) {
        reader_hide_interpreter(source.reader);
    }
    source.wrappers =
        (wrapper_filter){.symbolizer = source.symbolizer, .extra_patterns = options->skipped.items};
    learn_wrappers(&source.wrappers, source.reader);
    show_progress(NULL);
    return source;
}

void view_close(view *source) {
    wrapper_filter_free(&source->wrappers);
    tenure_symbolizer_close(source->symbolizer);
    tenure_reader_close(source->reader);
}

int run_view(view_options *options, const view_syntax *syntax, int argc, char **argv,
             int (*show)(void *context, view *source)) {
    int status = view_options_parse(options, syntax, argc, argv);
    const char *path = status == GO_ON ? only_operand(argc, argv, "PATH") : NULL;
    if (path) {
        view source = view_open(path, options);
        status = show(syntax->context, &source);
        view_close(&source);
    }
    view_options_free(options);
    return status == GO_ON ? STATUS_WRONG_CALL : status;
}

size_t count_problems(const view *source) {
    size_t count = 0;
    while (tenure_reader_problem(source->reader, count)) {
        count++;
    }
    return count;
}

void put_process_name(const tenure_process *process, FILE *out) {
    set_style(out, STYLE_BOLD);
    put_text(out, process->command);
    set_style(out, STYLE_PLAIN);
    if (process->is_tenure || process->pid) {
        fprintf(out, " (%spid %d)", process->is_tenure ? "" : "a JVM, ", process->pid);
    } else {
        fputs(" (a JVM)", out);
    }
}

void put_filters(const view *source, FILE *out) {
    if (source->options->filters) {
        fputs("Only ", out);
        put_text(out, source->options->filters);
        fputc('\n', out);
    }
}
