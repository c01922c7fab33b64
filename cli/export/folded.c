/* Folded stacks: "main;handle_request;open_session 4096". */
#include <inttypes.h>

#include "base/offline/text.h"
#include "cli/export/numbering.h"
#include "cli/export/stacks.h"
#include "cli/terminal/terminal.h"

typedef struct folded_stacks {
    numbering lines;
    LIST(double) amounts; /* by line */
} folded_stacks;

/* Readers would take a number at the end of a name for a count. */
static bool starts_count(const char *at) {
    return *at == ' ' && at[1 + strspn(at + 1, "0123456789.")] == '\0';
}

static void put_name(const char *name, FILE *out) {
    char *safe = printable(name);
    for (const char *at = safe; *at; at++) {
        if (*at == ';' || starts_count(at)) {
            fprintf(out, "\\x%02x", *at);
        } else {
            fputc_unlocked(*at, out);
        }
    }
    free(safe);
}

static void add_stack(folded_stacks *folded, const export_job *job, const weighted_trace *entry) {
    text_builder builder;
    FILE *out = text_begin(&builder);
    exported_stack stack = stack_to_export(job, entry->trace);
    for (size_t left = stack.count; left > 0; left--) {
        put_name(exported_name(stack.items[left - 1]), out);
        fputs(left > 1 ? ";" : "", out);
    }
    char *line = text_end(&builder);
    size_t number = number_of_text(&folded->lines, line);
    GROWN_TO(folded->amounts, number) += exported_amount(entry, job->source->options->by);
    free(stack.items);
    free(line);
}

static void write_stacks(const export_job *job, const weighed_processes *processes) {
    folded_stacks folded = {0};
    for (size_t i = 0; i < processes->count; i++) {
        for (size_t j = 0; j < processes->items[i].traces.count; j++) {
            add_stack(&folded, job, &processes->items[i].traces.items[j]);
        }
    }
    double carry = 0;
    for (size_t i = 0; i < folded.amounts.count; i++) {
        fprintf(job->out, "%s %" PRId64 "\n", folded.lines.keys.items[i],
                round_with_carry(folded.amounts.items[i], &carry));
    }
    numbering_free(&folded.lines);
    free(folded.amounts.items);
}

int export_folded(export_job *job) {
    return export_weights(job, write_stacks);
}
