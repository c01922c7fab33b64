#include "cli/page/parts.h"

#include "analysis/standard_library.h"
#include "cli/page/source.h"
#include "cli/terminal/terminal.h"

enum {
    NAME_WIDTH = 240,
    SENTENCE_WIDTH = 1000,
    MAX_FRAMES = 64,
    MAX_EXCERPTS = 4,
    MAX_CALLERS = 2
};

json_table table_open(void) {
    return (json_table){.items = json_array(), .places = json_object()};
}

json_t *table_place(json_table *table, json_t *item) {
    char *key = json_dumps(item, PAGE_JSON_FORMAT);
    if (!key) {
        out_of_memory();
    }
    if (!json_object_get(table->places, key)) {
        json_object_set_new(table->places, key, whole((double)json_array_size(table->items)));
        json_array_append(table->items, item);
        table->size += strlen(key);
    }
    json_t *place = json_incref(json_object_get(table->places, key));
    json_decref(item);
    free(key);
    return place;
}

json_t *table_finish(json_table *table) {
    json_decref(table->places);
    return table->items;
}

static json_t *text_within(const char *text, size_t width) {
    if (!text) {
        return json_null();
    }
    char *safe = printable(text);
    shorten(safe, width);
    json_t *shown = json_string(safe);
    free(safe);
    return shown;
}

json_t *shown_text(const char *text) {
    return text_within(text, NAME_WIDTH);
}

json_t *shown_sentence(const char *text) {
    return text_within(text, SENTENCE_WIDTH);
}

void show_texts(json_t *value) {
    if (json_is_string(value)) {
        json_t *shown = shown_text(json_string_value(value));
        json_string_set(value, json_string_value(shown));
        json_decref(shown);
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        show_texts(json_array_get(value, i));
    }
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
        show_texts(json_object_iter_value(at));
    }
}

/* Takes over the excerpt, which may be NULL. */
static json_t *frame_place(page *target, trace_position at, json_t *excerpt) {
    json_t *object = frame_json(at);
    json_object_del(object, "address");
    show_texts(object);
    SET("source", excerpt ? excerpt : json_null());
    return table_place(&target->frames, object);
}

json_t *page_stack(page *target, const tenure_process *process, trace_position position) {
    tenure_symbolizer *symbolizer = target->subject->source->symbolizer;
    json_t *places = json_array();
    FOR_EACH_CALLEE (callee, symbolizer, position) {
        json_array_append_new(places, frame_place(target, callee, NULL));
    }
    trace_position at = position;
    size_t wrappers = json_array_size(places);
    size_t most = wrappers + page_limit(target, MAX_FRAMES, MAX_FRAMES);
    json_t *callers = json_array();
    for (size_t excerpts = 0; at.location && json_array_size(places) < most;
         at = trace_caller(symbolizer, at)) {
        json_t *excerpt =
            target->has_source && excerpts < MAX_EXCERPTS ? source_excerpt(process, at) : NULL;
        excerpts += excerpt != NULL;
        if (json_array_size(places) > wrappers && json_array_size(callers) < MAX_CALLERS &&
            !is_in_standard_library(at) && !is_entry_point(at)) {
            json_array_append_new(callers, whole((double)json_array_size(places)));
        }
        json_array_append_new(places, frame_place(target, at, excerpt));
    }
    size_t left_out = 0;
    for (; at.location; at = trace_caller(symbolizer, at)) {
        left_out++;
    }
    json_t *object = json_pack("{s:o, s:b}", "frames", places, "is_cut", position.trace->is_cut);
    SET("wrappers", whole((double)wrappers));
    SET("callers", callers);
    SET("left_out", whole((double)left_out));
    return object;
}

json_t *process_id_json(const report *subject, const process_findings *findings) {
    int pid = findings->process->pid;
    size_t earlier = 0;
    for (const process_findings *each = subject->processes.items; each < findings; each++) {
        earlier += each->process->pid == pid;
    }
    return earlier ? json_sprintf("%d.%zu", pid, earlier + 1) : json_sprintf("%d", pid);
}
