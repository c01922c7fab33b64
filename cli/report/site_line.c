#include "cli/report/site_line.h"

#include "cli/report/holder_line.h"
#include "cli/report/sentences.h"
#include "cli/view/stack_line.h"
#include "format/heap_names.h"

static void put_marks(line_writer *line, const process_findings *findings, const site *each) {
    const tenure_module *module = position_module(each->position);
    const char *heap = each->position.trace->heap;
    const char *type = each->position.trace->type;
    if (type && !findings->process->is_tenure) {
        put_piece(line, "  ", format_string("[such as %s]", type), STYLE_PLAIN);
    } else if (type) {
        put_piece(line, "  ", format_string("[%s in %s]", type, heap), STYLE_PLAIN);
    } else if (strcmp(heap, MALLOC_HEAP) != 0) {
        put_piece(line, "  ", format_string("[heap %s]", heap), STYLE_PLAIN);
    }
    if (!findings->process->is_tenure && each->reach.root &&
        each->reach.held_bytes < each->live.objects) {
        put_piece(line, "  ",
                  format_string("[%s with a path]", count_phrase(each->reach.held_bytes).text),
                  STYLE_PLAIN);
    }
    if (each->is_suppressed) {
        put_piece(line, "  ", copy_string("[suppressed]"), STYLE_PLAIN);
    }
    if (module && module->is_unloaded) {
        put_piece(line, "  ", copy_string("[module unloaded]"), STYLE_PLAIN);
    }
    if (each->threads.count > 0 && each->threads.items->thread->has_exited) {
        put_piece(line, "  ",
                  format_string("[thread %s exited]", each->threads.items->thread->name),
                  STYLE_PLAIN);
    }
}

/* The site's own line has one stack, which need not be the one that loses memory. */
static void put_losing_stack(const report *subject, const process_findings *findings,
                             const site *each, line_writer line) {
    trace_position losing = each->lost_position;
    if (!losing.location || each->reach.kind == SITE_LOST || losing.trace == each->position.trace) {
        return;
    }
    fprintf(line.out, "%*s", (int)line.indent, "");
    put_piece(&line, "", copy_string("lost from"), STYLE_PLAIN);
    put_function(&line, " ", losing, findings->program, STYLE_PLAIN);
    line.spare_lines = 0;
    put_callers(&line, subject->source->symbolizer, losing);
    fputc('\n', line.out);
    if (subject->source->options->lists_all) {
        put_whole_stack(subject->source->symbolizer, losing.trace, line.indent, line.out);
    }
}

void put_site(const report *subject, const process_findings *findings, const site *each,
              size_t indent, size_t width, int caller_lines, FILE *out) {
    line_writer line = {.out = out, .indent = indent, .width = width, .spare_lines = INT16_MAX};
    put_function(&line, "", each->position, findings->program, STYLE_BOLD);
    put_marks(&line, findings, each);
    line.spare_lines = caller_lines;
    if (!subject->source->options->lists_all) {
        put_callers(&line, subject->source->symbolizer, each->position);
    }
    fputc('\n', out);
    if (has_holders_to_show(&each->reach)) {
        fprintf(out, "%*s", (int)indent, "");
        put_holders((line_writer){out, indent, width, 0, INT16_MAX}, &each->reach, findings,
                    subject->source->options->lists_all);
        fputc('\n', out);
    }
    string_list remarks = site_remarks(findings, each);
    for (size_t i = 0; i < remarks.count; i++) {
        put_paragraph(out, indent, indent, remarks.items[i], STYLE_PLAIN);
    }
    string_list_free(&remarks);
    if (subject->source->options->lists_all) {
        put_whole_stack(subject->source->symbolizer, each->position.trace, indent, out);
    }
    put_losing_stack(subject, findings, each, (line_writer){out, indent, width, 0, INT16_MAX});
}
