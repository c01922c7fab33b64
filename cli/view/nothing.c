#include "cli/view/nothing.h"

#include "base/offline/text.h"
#include "cli/terminal/status.h"
#include "cli/terminal/terminal.h"
#include "cli/view/jvm.h"
#include "cli/view/weighing.h"
#include "cli/view/write_obstacle.h"

enum { MAX_NAMES_OFFERED = 8 };

static void complain_of_problems(const view *source) {
    const char *first = tenure_reader_problem(source->reader, 0);
    size_t count = count_problems(source);
    char *cause = write_obstacle(source->path);
    complain("%s%s%s%s", first,
             count == 1 ? "" : make_phrase(" (the first of %zu problems)", count).text,
             cause ? "; " : "", cause ? cause : "");
    free(cause);
}

typedef LIST(const char *) name_list;

static void offer_name(name_list *names, const char *name) {
    bool is_new = name && *name && names->count <= MAX_NAMES_OFFERED;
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
        fprintf(out, "%s%s", i ? ", " : "", i < MAX_NAMES_OFFERED ? names.items[i] : "…");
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
    weighed_processes all = weigh_view(source, &(selection){0}, by);
    if (all.count > 0 && source->options->filters) {
        complain_of_filters(source, &all);
    } else if (first_jvm(source->reader)) {
        complain_of_jvms(source, by);
    } else if (by == BY_WAIT && tenure_reader_process(source->reader, 0)) {
        complain("locks were not profiled in %s: record with 'tenure run --locks'", source->path);
    } else if (tenure_reader_problem(source->reader, 0)) {
        complain_of_problems(source);
    } else {
        complain("%s has nothing that this command shows; 'tenure print' has its events",
                 source->path);
    }
    weighed_processes_free(&all);
    return STATUS_NO_RESULT;
}
