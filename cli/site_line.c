#include "cli/site_line.h"

#include "cli/holder_line.h"

/* A name without what stands between the angle brackets of its templates. */
static char *brief_name(const char *name, const tenure_location *location) {
    char *brief = copy_string(name);
    if (!location || location->is_language || name[0] == '<' || strstr(name, "operator<") ||
        strstr(name, "operator>")) {
        return brief;
    }
    char *out = brief;
    int depth = 0;
    for (const char *at = name; *at; at++) {
        depth -= *at == '>' && depth > 0 && at[-1] != '-';
        if (depth == 0) {
            *out++ = *at;
        }
        depth += *at == '<';
    }
    *out = '\0';
    return depth == 0 ? brief : memcpy(brief, name, strlen(name) + 1);
}

static void put_place(line_writer *line, trace_position position, const tenure_module *program) {
    const tenure_location *location = position.location;
    const tenure_module *module = position_module(position);
    if (location && location->line) {
        put_piece(line, "  ", format_string("%s:%u", basename(location->path), location->line),
                  STYLE_PLAIN);
    } else if (module && module != program && !module->is_source && location &&
               location->has_symbol) {
        put_piece(line, "  ", format_string("in %s", module->name), STYLE_PLAIN);
    }
}

static void put_marks(line_writer *line, const site *each) {
    const tenure_module *module = position_module(each->position);
    const char *heap = each->position.trace->heap;
    const char *type = each->position.trace->type;
    if (type) {
        put_piece(line, "  ", format_string("[%s in %s]", type, heap), STYLE_PLAIN);
    } else if (strcmp(heap, "malloc") != 0) {
        put_piece(line, "  ", format_string("[heap %s]", heap), STYLE_PLAIN);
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

/* The C library's frames at the bottom of every stack say nothing. */
static bool is_only_start_up(tenure_symbolizer *symbolizer, trace_position position) {
    for (; position.location; position = trace_caller(symbolizer, position)) {
        const tenure_module *module = position_module(position);
        bool is_entry_point = !position.location->is_language &&
                              position.frame + 1 == position.trace->depth &&
                              !position.trace->is_cut;
        if (!is_entry_point &&
            (!module || strncmp(module->name, "libc.so", strlen("libc.so")) != 0)) {
            return false;
        }
    }
    return true;
}

static trace_position next_named(tenure_symbolizer *symbolizer, trace_position position) {
    while (position.location && !position.location->has_symbol) {
        position = trace_caller(symbolizer, position);
    }
    return position;
}

/* Where room is short, it goes to names rather than to addresses, recursion and library glue. */
static void put_callers(line_writer *line, const report *subject, trace_position position) {
    tenure_symbolizer *symbolizer = subject->symbolizer;
    const char *gap = "  ";
    const char *before = position.location->function;
    while (!is_only_start_up(symbolizer, position = trace_caller(symbolizer, position))) {
        trace_position named = next_named(symbolizer, position);
        bool skips = !position.location->has_symbol && !is_only_start_up(symbolizer, named);
        position = skips ? named : position;
        const char *name = position.location->function;
        if (strcmp(name, before) == 0 || is_in_standard_library(position.location)) {
            continue;
        }
        char *brief = brief_name(name, position.location);
        bool fits =
            put_piece(line, gap, format_string("← %s%s", skips ? "… ← " : "", brief), STYLE_DIM);
        free(brief);
        if (!fits) {
            return;
        }
        before = name;
        gap = " ";
    }
}

static void put_whole_stack(const report *subject, const tenure_trace *trace, size_t indent,
                            FILE *out) {
    set_style(out, STYLE_DIM);
    for (trace_position at = trace_innermost(subject->symbolizer, trace); at.location;
         at = trace_caller(subject->symbolizer, at)) {
        const tenure_module *module = position_module(at);
        fprintf(out, "%*s  ", (int)indent, "");
        put_text(out, at.location->function);
        if (at.location->path) {
            fputs("  ", out);
            put_text(out, at.location->path);
            fprintf(out, ":%u", at.location->line);
        } else if (module && at.location->has_symbol) {
            fputs("  in ", out);
            put_text(out, module->name);
        }
        fputs(at.location->inlined_into ? " (inlined)\n" : "\n", out);
    }
    if (trace->is_cut) {
        fprintf(out, "%*s  (the outer frames are missing)\n", (int)indent, "");
    }
    set_style(out, STYLE_PLAIN);
}

/* The site's own line has its heaviest stack, which need not be the one that loses memory. */
static void put_losing_stack(const report *subject, const process_findings *findings,
                             const site *each, line_writer line) {
    trace_position losing = each->lost_position;
    if (!losing.location || each->reach.kind == SITE_LOST || losing.trace == each->position.trace) {
        return;
    }
    fprintf(line.out, "%*s", (int)line.indent, "");
    put_piece(&line, "", copy_string("lost from"), STYLE_PLAIN);
    put_piece(&line, " ", brief_name(losing.location->function, losing.location), STYLE_PLAIN);
    put_place(&line, losing, findings->program);
    line.spare_lines = 0;
    put_callers(&line, subject, losing);
    fputc('\n', line.out);
    if (subject->options->lists_all) {
        put_whole_stack(subject, losing.trace, line.indent, line.out);
    }
}

void put_site(const report *subject, const process_findings *findings, const site *each,
              size_t indent, size_t width, int caller_lines, FILE *out) {
    line_writer line = {.out = out, .indent = indent, .width = width, .spare_lines = INT16_MAX};
    put_piece(&line, "", brief_name(site_name(each), each->position.location), STYLE_BOLD);
    put_place(&line, each->position, findings->program);
    put_marks(&line, each);
    line.spare_lines = caller_lines;
    if (each->position.location && !subject->options->lists_all) {
        put_callers(&line, subject, each->position);
    }
    fputc('\n', out);
    put_holders((line_writer){out, indent, width, 0, INT16_MAX}, &each->reach, findings->program,
                subject->options->lists_all);
    if (subject->options->lists_all) {
        put_whole_stack(subject, each->position.trace, indent, out);
    }
    put_losing_stack(subject, findings, each, (line_writer){out, indent, width, 0, INT16_MAX});
}
