#include "cli/export/flame_events.h"

#include <math.h>

#include "cli/export/chunk_editor.h"
#include "cli/export/stacks.h"
#include "cli/terminal/terminal.h"

/* The JVM's numbers, which every chunk defines. */
enum { INTERPRETED_FRAME = 0, NATIVE_FRAME = 3 };

/* clang-format off */
#define KEY(name, type) {name, type, FIELD_KEY, NO_MEMBER, 0}
#define LONG_IN(unit, name) {name, TYPE_LONG, FIELD_INLINE, NO_MEMBER, unit}
#define FIRST_FIELDS LONG_IN(TYPE_TIMESTAMP, "startTime"), KEY("eventThread", TYPE_THREAD), \
                     KEY("stackTrace", TYPE_STACK_TRACE), KEY("objectClass", TYPE_CLASS)
/* clang-format on */

typedef struct flame_event {
    const char *name;
    measure by;
    size_t field_count;
    field_schema fields[7];
} flame_event;

/* Viewers hard-code the order of these fields. */
static const flame_event live_object = {"profiler.LiveObject",
                                        BY_LIVE,
                                        6,
                                        {FIRST_FIELDS, LONG_IN(TYPE_DATA_AMOUNT, "allocationSize"),
                                         LONG_IN(TYPE_TIMESTAMP, "allocationTime")}};
static const flame_event allocation_sample = {"jdk.ObjectAllocationSample",
                                              BY_ALLOCATED,
                                              5,
                                              {FIRST_FIELDS, LONG_IN(TYPE_DATA_AMOUNT, "weight")}};

static uint64_t symbol_key(chunk_editor *editor, const char *text) {
    char *safe = printable(text);
    uint64_t key = add_constant(editor, TYPE_SYMBOL, &(text_record){safe});
    free(safe);
    return key;
}

static uint64_t class_key(chunk_editor *editor, const char *name) {
    loader_record loader = {symbol_key(editor, "native")};
    class_record class = {.loader = add_constant(editor, TYPE_CLASS_LOADER, &loader)};
    class.name = symbol_key(editor, name && *name ? name : "unknown");
    return add_constant(editor, TYPE_CLASS, &class);
}

static uint64_t thread_key(chunk_editor *editor, const char *name) {
    char *safe = printable(name ? name : "unknown");
    uint64_t key = add_constant(editor, TYPE_THREAD, &(thread_record){.name = safe});
    free(safe);
    return key;
}

static frame_record frame_at(chunk_editor *editor, trace_position position) {
    const tenure_module *module = position_module(position);
    method_record method = {.module = class_key(editor, module ? module->name : NULL)};
    method.name = symbol_key(editor, exported_name(position));
    method.descriptor = symbol_key(editor, "()V");
    return (frame_record){.method = add_constant(editor, TYPE_METHOD, &method),
                          .line = position.location ? position.location->line : 0,
                          .frame_type =
                              module && module->is_source ? INTERPRETED_FRAME : NATIVE_FRAME};
}

static uint64_t stack_key(chunk_editor *editor, const export_job *job, const tenure_trace *trace) {
    exported_stack stack = stack_to_export(job, trace);
    frame_record *frames = allocate(stack.count, sizeof *frames);
    for (size_t i = 0; i < stack.count; i++) {
        frames[i] = frame_at(editor, stack.items[i]);
    }
    uint64_t key = add_stack_trace(editor, trace->is_cut, frames, stack.count);
    free(frames);
    free(stack.items);
    return key;
}

static void add_events(chunk_editor *editor, const export_job *job, const tenure_process *process,
                       const flame_event *kind, uint64_t type) {
    process_weights weights;
    if (!weigh_process(job->source->reader, process, &job->source->options->chosen, kind->by,
                       &weights)) {
        return;
    }
    double carry = 0;
    for (size_t i = 0; i < weights.traces.count; i++) {
        const weighted_trace *each = &weights.traces.items[i];
        uint64_t values[] = {
            (uint64_t)llround(weights.chunk->time_s * 1e9),
            thread_key(editor, each->thread),
            stack_key(editor, job, each->trace),
            class_key(editor, each->trace->type ? each->trace->type : each->trace->heap),
            (uint64_t)round_with_carry(exported_amount(each, kind->by), &carry),
            UNKNOWN_NUMBER /* it stands for objects of many ages */};
        add_event(editor, type, values, kind->field_count);
    }
    weights_free(&weights);
}

static void add_flame_events(chunk_editor *editor, export_job *job, const tenure_chunk_info *info,
                             bool is_last) {
    uint64_t live = declare_event_type(editor, live_object.name, live_object.fields);
    uint64_t allocated =
        declare_event_type(editor, allocation_sample.name, allocation_sample.fields);
    if (is_last && !chunk_has_event(editor, live) && !chunk_has_event(editor, allocated)) {
        add_events(editor, job, info->process, &live_object, live);
        add_events(editor, job, info->process, &allocation_sample, allocated);
    } else if (is_last && job->source->options->chosen.since.kind != MOMENT_NONE) {
        add_warning(
            &job->warnings,
            format_string("%s is an export already, so --since does not change its %s events",
                          info->path, allocation_sample.name));
    }
}

bool put_with_flame_events(export_job *job, const tenure_chunk_info *info, const uint8_t *bytes,
                           bool is_last) {
    chunk_editor editor;
    if (chunk_editor_open(&editor, bytes, info->size)) {
        add_flame_events(&editor, job, info, is_last);
    }
    bool is_edited = editor.class_count > 0 || editor.events.count > 0;
    if (is_edited) {
        put_edited_chunk(&editor, job->out);
    }
    chunk_editor_free(&editor);
    return is_edited;
}
