#include "cli/report/holder_line.h"

enum { STEPS_AT_EACH_END = 2 };

static char *root_phrase(const tenure_root *root, const char *name, const tenure_module *program) {
    if (strcmp(root->kind, "stack") == 0) {
        return format_string("the stack of thread %s", name);
    }
    if (strcmp(root->kind, "thread-local") == 0) {
        return format_string("thread-local data of thread %s", name);
    }
    if (strcmp(root->kind, "mapping") == 0) {
        return copy_string("mapped memory outside the heap");
    }
    bool names_module = root->module && (root->has_symbol || name != root->name) &&
                        (!program || strcmp(root->module->name, program->name) != 0);
    return format_string("%s%s%s", *name ? name : "a root", names_module ? " in " : "",
                         names_module ? root->module->name : "");
}

static char *step_phrase(const chain_step *step) {
    phrase count = count_phrase((double)step->count);
    if (step->is_gap) {
        return format_string("→ … %s more", count.text);
    }
    bool has_field = step->field && step->field[0] != '+'; /* an offset says too little */
    char *name = step->name   ? copy_string(step->name)
                 : step->size ? format_string("[%s]", bytes_phrase((double)step->size).text)
                              : copy_string("[object]");
    char *text = format_string("→ %s%s%s%s%s", step->count > 1 ? count.text : "",
                               step->count > 1 ? " × " : "", name, has_field ? "." : "",
                               has_field ? step->field : "");
    free(name);
    return text;
}

static void put_chain(line_writer *line, const chain *steps, bool is_whole) {
    bool is_direct = steps->count == 1 && steps->items->count == 1;
    bool is_long = !is_whole && steps->count > 2 * STEPS_AT_EACH_END + 1;
    chain_step left_out = {.is_gap = true};
    for (size_t i = 0; i < steps->count && !is_direct; i++) {
        if (!is_long || i < STEPS_AT_EACH_END || i + STEPS_AT_EACH_END >= steps->count) {
            put_piece(line, " ", step_phrase(&steps->items[i]), STYLE_PLAIN);
            continue;
        }
        left_out.count += steps->items[i].count;
        if (i + STEPS_AT_EACH_END + 1 == steps->count) {
            put_piece(line, " ", step_phrase(&left_out), STYLE_PLAIN);
        }
    }
}

static void put_share(line_writer *line, const char *what, double bytes, double all) {
    if (bytes > 0) {
        put_piece(line, line->used ? ", " : "",
                  bytes < all / 100 ? format_string("under 1%% %s", what)
                                    : format_string("%.0f%% %s", 100 * bytes / all, what),
                  STYLE_PLAIN);
    }
}

static void put_other_roots(line_writer *line, const site_reach *reach,
                            const tenure_module *program, double all) {
    size_t left = reach->root_count - 1;
    double shown_bytes = reach->root_bytes;
    if (reach->other_root && reach->is_shared) {
        put_piece(line, ", ",
                  copy_string(reach->other_root_bytes < 0.95 * reach->root_bytes
                                  ? "and in part also by"
                                  : "and also by"),
                  STYLE_PLAIN);
    } else if (reach->other_root) {
        put_share(line, "by", reach->other_root_bytes, all);
        shown_bytes += reach->other_root_bytes;
        left--;
    }
    if (reach->other_root) {
        put_piece(line, " ", root_phrase(reach->other_root, reach->other_root_name, program),
                  STYLE_BOLD);
    }
    if (left > 0 && shown_bytes < 0.95 * reach->held_bytes) {
        put_piece(line, "  ", format_string("[and %zu more root%s]", left, plural(left)),
                  STYLE_DIM);
    }
}

void put_holders(line_writer line, const site_reach *reach, const process_findings *findings,
                 bool is_whole) {
    double all = searched_bytes(reach);
    if (reach->kind != SITE_HELD || reach->lost_bytes > 0) {
        put_share(&line, "lost", reach->lost_bytes, all);
        bool is_collected = findings->heaps.items[reach->heap_index].is_collected;
        put_share(&line, is_collected ? "held or garbage" : "perhaps lost", reach->unsure_bytes,
                  all);
    }
    if (reach->garbage_bytes > 0.05 * all) {
        put_share(&line, "garbage that awaits a collection", reach->garbage_bytes, all);
    }
    if (!reach->root) {
        return;
    }
    if (reach->formerly_held_bytes > 0) {
        all = reach->formerly_held_bytes;
        put_piece(&line, " ", copy_string("by the end, but held by"), STYLE_PLAIN);
    } else if (line.used > 0 || reach->root_bytes < 0.95 * all) {
        put_share(&line, "held by", reach->root_bytes, all);
    } else {
        put_piece(&line, "", copy_string("held by"), STYLE_PLAIN);
    }
    put_piece(&line, " ", root_phrase(reach->root, reach->root_name, findings->program),
              STYLE_BOLD);
    put_chain(&line, &reach->steps, is_whole);
    put_other_roots(&line, reach, findings->program, all);
    if (reach->search != findings->searches[reach->heap_index].used) {
        put_piece(&line, "  ",
                  format_string("[at %s]", duration_phrase(reach->search->time_s).text), STYLE_DIM);
    }
}
