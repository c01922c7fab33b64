#include "cli/view/weighing.h"

#include <math.h>

#include "cli/terminal/terminal.h"

static weighed_processes weigh(const view *source, const selection *chosen, measure by,
                               bool wants_tenure) {
    weighed_processes processes = {0};
    const tenure_process *process = NULL;
    for (size_t i = 0; (process = tenure_reader_process(source->reader, i)); i++) {
        process_weights weights;
        if (process->is_tenure == wants_tenure &&
            weigh_process(source->reader, process, chosen, by, &weights)) {
            APPEND(processes) = weights;
        }
    }
    return processes;
}

weighed_processes weigh_view(const view *source, const selection *chosen, measure by) {
    return weigh(source, chosen, by, true);
}

weighed_processes weigh_jvms(const view *source, const selection *chosen, measure by) {
    return weigh(source, chosen, by, false);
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

double total_weight(const weighed_processes *processes) {
    double total = 0;
    for (size_t i = 0; i < processes->count; i++) {
        total += processes->items[i].total;
    }
    return total;
}

const process_weights *heaviest_process(const weighed_processes *processes) {
    const process_weights *heaviest = processes->items;
    for (size_t i = 0; i < processes->count; i++) {
        heaviest = processes->items[i].total > heaviest->total ? &processes->items[i] : heaviest;
    }
    return heaviest;
}

double missed_peak(const view *source, const weighed_processes *processes) {
    if (source->options->by != BY_LIVE || source->options->filters) {
        return 0;
    }
    double peak = 0;
    for (size_t i = 0; i < processes->count; i++) {
        const tenure_process *process = processes->items[i].chunk->process;
        peak = fmax(peak, recorded_bytes(peak_chunk(&(selection){0}, process)));
    }
    return peak > 2 * total_weight(processes) ? peak : 0;
}

phrase amount_phrase(measure by, double amount) {
    return by == BY_WAIT ? fine_duration_phrase(amount) : bytes_phrase(amount);
}

phrase share_phrase(const weighed_processes *processes, measure by, double amount) {
    return by == BY_LIVE && are_jvms(processes) ? count_phrase(amount) : amount_phrase(by, amount);
}

void put_total(const weighed_processes *processes, measure by, FILE *out) {
    static const char *const words[MEASURES] = {"live", "allocated", "of waiting"};
    const process_weights *heaviest = heaviest_process(processes);
    double total = total_weight(processes);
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
