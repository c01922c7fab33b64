#include "cli/view/view.h"

#include "base/offline/text.h"
#include "cli/terminal/status.h"
#include "cli/terminal/terminal.h"
#include "cli/view/jvm.h"

enum { MOST_NAMES_OFFERED = 8 };

view view_open(const char *path, const view_options *options) {
    show_progress("Reading the recording");
    view source = {path,
                   options,
                   tenure_reader_open(path),
                   tenure_symbolizer_open(options->debug_folders.items),
                   {0}};
    source.wrappers =
        (wrapper_filter){.symbolizer = source.symbolizer, .extra_patterns = options->skipped.items};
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

static weighed_processes weigh(tenure_reader *reader, const selection *chosen, measure by) {
    weighed_processes processes = {0};
    const tenure_process *process = NULL;
    for (size_t i = 0; (process = tenure_reader_process(reader, i)); i++) {
        process_weights weights;
        if (weigh_process(reader, process, chosen, by, &weights)) {
            APPEND(processes) = weights;
        }
    }
    return processes;
}

weighed_processes weigh_view(view *source, measure by) {
    return weigh(source->reader, &source->options->chosen, by);
}

void weighed_processes_free(weighed_processes *processes) {
    for (size_t i = 0; i < processes->count; i++) {
        weights_free(&processes->items[i]);
    }
    free(processes->items);
}

bool has_weights(const view *source, const weighed_processes *processes) {
    bool has_some = processes->count > 0 && !filters_samples(&source->options->chosen);
    for (size_t i = 0; i < processes->count; i++) {
        has_some |= processes->items[i].traces.count > 0;
    }
    return has_some;
}

/* Why there is nothing */

static void complain_of_nothing_read(const tenure_reader *reader) {
    size_t count = 1;
    while (tenure_reader_problem(reader, count)) {
        count++;
    }
    if (count == 1) {
        complain("%s", tenure_reader_problem(reader, 0));
    } else {
        complain("%s (the first of %zu problems)", tenure_reader_problem(reader, 0), count);
    }
}

typedef LIST(const char *) name_list;

static void offer_name(name_list *names, const char *name) {
    bool is_new = name && *name && names->count <= MOST_NAMES_OFFERED;
    for (size_t i = 0; is_new && i < names->count; i++) {
        is_new = strcmp(names->items[i], name) != 0;
    }
    if (is_new) {
        APPEND(*names) = name;
    }
}

/* Of the first kind that is filtered by. */
static void put_names_on_offer(const selection *chosen, const weighed_processes *all, FILE *out) {
    name_list names = {0};
    for (const process_weights *process = all->items; process < all->items + all->count;
         process++) {
        for (size_t i = 0; i < process->traces.count; i++) {
            const weighted_trace *each = &process->traces.items[i];
            offer_name(&names, chosen->thread ? each->thread
                               : chosen->heap ? each->trace->heap
                                              : each->trace->type);
        }
    }
    fprintf(out, "; its %s: %s",
            chosen->thread ? "threads"
            : chosen->heap ? "heaps"
                           : "types",
            names.count ? "" : "none");
    for (size_t i = 0; i < names.count; i++) {
        fprintf(out, "%s%s", i ? ", " : "", i < MOST_NAMES_OFFERED ? names.items[i] : "…");
    }
    free(names.items);
}

static void complain_of_filters(const view *source, const weighed_processes *all) {
    const selection *chosen = &source->options->chosen;
    text_builder builder;
    FILE *out = text_begin(&builder);
    const tenure_chunk_info *last = all->count ? all->items->chunk : NULL;
    if (chosen->thread || chosen->heap || chosen->type) {
        put_names_on_offer(chosen, all, out);
    } else if (last) {
        fprintf(out, "; %s%s has checkpoints from %s to %s", last->process->command,
                last->process->pid ? make_phrase(" (pid %d)", last->process->pid).text : "",
                duration_phrase(tenure_process_chunk(last->process, 0)->time_s).text,
                duration_phrase(last->time_s).text);
    }
    char *hint = text_end(&builder);
    complain("nothing in %s matches %s%s", source->path, source->options->filters, hint);
    free(hint);
}

static const tenure_process *first_jvm(const tenure_reader *reader) {
    const tenure_process *process = NULL;
    for (size_t i = 0; (process = tenure_reader_process(reader, i)) && process->is_tenure; i++) {
    }
    return process;
}

static void complain_of_jvms(const view *source, measure by) {
    weighed_processes all = weigh_jvms(source, &(selection){0}, by);
    weighed_processes selected = weigh_jvms(source, &source->options->chosen, by);
    if (all.count > 0 && source->options->filters && !has_weights(source, &selected)) {
        complain_of_filters(source, &all);
    } else {
        char *reason = all.count > 0 ? jvm_left_out(all.items->chunk->process)
                                     : jvm_lack(first_jvm(source->reader), by);
        complain("%s", reason);
        free(reason);
    }
    weighed_processes_free(&selected);
    weighed_processes_free(&all);
}

int complain_of_nothing(const view *source, measure by) {
    weighed_processes all = weigh(source->reader, &(selection){0}, by);
    if (all.count > 0 && source->options->filters) {
        complain_of_filters(source, &all);
    } else if (first_jvm(source->reader)) {
        complain_of_jvms(source, by);
    } else if (by == BY_WAIT && tenure_reader_process(source->reader, 0)) {
        complain("locks were not profiled in %s: record with 'tenure run --locks'", source->path);
    } else if (tenure_reader_problem(source->reader, 0)) {
        complain_of_nothing_read(source->reader);
    } else {
        complain("%s has nothing that this command shows; 'tenure print' has its events",
                 source->path);
    }
    weighed_processes_free(&all);
    return STATUS_NOTHING_READ;
}

/* Warnings */

void add_warning(warning_list *warnings, char *text) {
    for (size_t i = 0; i < warnings->count; i++) {
        if (strcmp(warnings->items[i], text) == 0) {
            free(text);
            return;
        }
    }
    APPEND(*warnings) = text;
}

static void warn_of_weights(warning_list *warnings, const process_weights *weights) {
    const tenure_process *process = weights->chunk->process;
    if (weights->chunk->dropped_samples > 0) {
        APPEND(*warnings) = format_string(
            "%s (pid %d): %s samples were dropped, so its figures may be too low", process->command,
            process->pid, count_phrase((double)weights->chunk->dropped_samples).text);
    }
    if (weights->unassigned > weights->total / 100) {
        APPEND(*warnings) = format_string("%s (pid %d): the threads of some stacks are not known, "
                                          "so this one's part may be too low",
                                          process->command, process->pid);
    }
}

warning_list warnings_of(const view *source, const weighed_processes *processes) {
    warning_list warnings = {0};
    for (size_t i = 0; tenure_reader_problem(source->reader, i); i++) {
        APPEND(warnings) = copy_string(tenure_reader_problem(source->reader, i));
    }
    for (size_t i = 0; processes && i < processes->count; i++) {
        warn_of_weights(&warnings, &processes->items[i]);
    }
    if (processes && !are_jvms(processes) && first_jvm(source->reader)) {
        APPEND(warnings) = jvm_left_out(first_jvm(source->reader));
    }
    return warnings;
}

void put_warnings(const warning_list *warnings, FILE *out) {
    for (size_t i = 0; i < warnings->count; i++) {
        fputs("warning: ", out);
        put_text(out, warnings->items[i]);
        fputc('\n', out);
    }
}

void put_filters(const view *source, FILE *out) {
    if (source->options->filters) {
        fputs("Only ", out);
        put_text(out, source->options->filters);
        fputc('\n', out);
    }
}

phrase amount_phrase(measure by, double amount) {
    return by == BY_WAIT ? fine_duration_phrase(amount) : bytes_phrase(amount);
}

void put_total(const weighed_processes *processes, measure by, FILE *out) {
    static const char *const words[MEASURES] = {"live", "allocated", "of waiting"};
    const process_weights *heaviest = processes->items;
    double total = 0;
    for (const process_weights *each = processes->items; each < processes->items + processes->count;
         each++) {
        total += each->total;
        heaviest = each->total > heaviest->total ? each : heaviest;
    }
    put_process_name(heaviest->chunk->process, out);
    if (processes->count > 1) {
        fprintf(out, " and %s more", count_phrase((double)processes->count - 1).text);
    }
    fprintf(out, ": %s %s ", share_phrase(processes, by, total).text, words[by]);
    if (by == BY_LIVE && are_jvms(processes)) {
        fprintf(out, "sample%s ", plural((size_t)total));
    }
    if (heaviest->base) {
        fprintf(out, "from %s ", duration_phrase(heaviest->base->time_s).text);
    }
    fprintf(out, "%s %s",
            by == BY_LIVE    ? "at"
            : heaviest->base ? "to"
                             : "in",
            duration_phrase(heaviest->chunk->time_s).text);
}
