#include "cli/view/stack_line.h"

#include "analysis/standard_library.h"
#include "base/offline/memory.h"

char *brief_function_name(trace_position position) {
    const char *name = position_function(position);
    const tenure_location *location = position.location;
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

void put_function(line_writer *line, const char *gap, trace_position position,
                  const tenure_module *program, text_style style) {
    const tenure_location *location = position.location;
    put_piece(line, gap, brief_function_name(position), style);
    const tenure_module *module = position_module(position);
    if (location && location->line) {
        put_piece(line, "  ", format_string("%s:%u", basename(location->path), location->line),
                  STYLE_PLAIN);
    } else if (module && module != program && !module->is_source && location &&
               location->has_symbol) {
        put_piece(line, "  ", format_string("in %s", module->name), STYLE_PLAIN);
    }
}

static trace_position next_named(tenure_symbolizer *symbolizer, trace_position position) {
    while (position.location && !position.location->has_symbol) {
        position = trace_caller(symbolizer, position);
    }
    return position;
}

/* Where room is short, it goes to names rather than to addresses, recursion and library glue. */
void put_callers(line_writer *line, tenure_symbolizer *symbolizer, trace_position position) {
    if (!position.location) {
        return;
    }
    const char *gap = "  ";
    const char *before = position.location->function;
    while (!is_only_start_up(symbolizer, position = trace_caller(symbolizer, position))) {
        trace_position named = next_named(symbolizer, position);
        bool skips = !position.location->has_symbol && !is_only_start_up(symbolizer, named);
        position = skips ? named : position;
        const char *name = position.location->function;
        if (strcmp(name, before) == 0 || is_in_standard_library(position)) {
            continue;
        }
        char *brief = brief_function_name(position);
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

void put_whole_stack(tenure_symbolizer *symbolizer, const tenure_trace *trace, size_t indent,
                     FILE *out) {
    set_style(out, STYLE_DIM);
    for (trace_position at = trace_innermost(symbolizer, trace); at.location;
         at = trace_caller(symbolizer, at)) {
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
