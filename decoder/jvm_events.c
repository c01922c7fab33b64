#include "decoder/jvm_events.h"

#include <string.h>

#include "decoder/jvm_names.h"
#include "decoder/values.h"

typedef struct event_reader {
    const found_chunk *found;
    catalog *names;
    chunk_chains *chains;
    dictionary traces;
} event_reader;

typedef struct trace_key {
    const void *stack, *class;
    uintptr_t waits;
} trace_key;

static bool is_named(const raw_event *event, const char *name) {
    return event->type && strcmp(event->type->name, name) == 0;
}

/* False unless the event is an old-object sample. */
static bool read_sample(raw_chunk *raw, raw_event event, sample_record *record) {
    *record = (sample_record){0};
    if (!event.type || event.type->known_as != EVENT_SAMPLE) {
        return false;
    }
    raw_chunk_read_record(raw, &event.fields, event.type, record);
    return !event.fields.failed;
}

/* Each dump writes all live samples again, under one time. Only the latest group counts. */
static void count_sample(found_chunk *found, const sample_record *sample) {
    tenure_chunk_info *info = &found->info;
    if (info->live_samples == 0 || sample->time > found->group_ticks) {
        found->group_ticks = sample->time;
        info->live_samples = 0;
        info->has_search = false;
    }
    if (sample->time == found->group_ticks) {
        info->live_samples++;
        info->has_search |= sample->root != 0;
    }
}

void summarize_jvm_chunk(raw_chunk *raw, found_chunk *found) {
    cursor events = raw_chunk_events(raw);
    for (raw_event event; raw_chunk_next_event(raw, &events, &event);) {
        sample_record sample;
        if (read_sample(raw, event, &sample)) {
            count_sample(found, &sample);
        } else if (is_named(&event, "jdk.JVMInformation")) {
            tenure_value fields = event_as_value(raw, &event);
            found->process.pid = (int)tenure_value_field(&fields, "pid").integer;
        }
        found->has_mallocs |= is_named(&event, "profiler.Malloc");
        found->has_live_objects |= is_named(&event, "profiler.LiveObject");
    }
}

static const tenure_trace *trace_of(event_reader *in, const tenure_value *event, tenure_value class,
                                    bool waits) {
    tenure_value stack = tenure_value_field(event, "stackTrace");
    trace_key key = {tenure_value_constant(&stack), tenure_value_constant(&class), waits};
    const tenure_trace **trace = DICTIONARY_FIND(&in->traces, key);
    if (!trace) {
        trace = DICTIONARY_ADD(&in->traces, key, const tenure_trace *);
        *trace = jvm_trace(in->names, &stack, &class, waits);
    }
    return *trace;
}

static const tenure_thread *thread_of(catalog *names, const tenure_value *event) {
    tenure_value thread = tenure_value_field(event, "eventThread");
    return jvm_thread(names, &thread);
}

static double seconds_at(const found_chunk *found, const tenure_value *event, const char *field) {
    return ((double)tenure_value_field(event, field).integer - (double)found->owner.start_unix_ns) /
           1e9;
}

static uint64_t amount_in(const tenure_value *event, const char *field) {
    int64_t amount = tenure_value_field(event, field).integer;
    return amount > 0 ? (uint64_t)amount : 0;
}

static tenure_sample sample_of(event_reader *in, const tenure_value *event) {
    tenure_value object = tenure_value_field(event, "object");
    tenure_sample sample = {
        .trace = trace_of(in, event, tenure_value_field(&object, "type"), false),
        .thread = thread_of(in->names, event),
        .size = 1,
        .probability = 1,
        .born_s = seconds_at(in->found, event, "allocationTime"),
        .object_size = amount_in(event, "objectSize"),
    };
    jvm_chains_follow(in->chains, in->names, event, &sample);
    return sample;
}

static tenure_thread_total total_of(event_reader *in, const tenure_value *event, bool waits) {
    tenure_value class = tenure_value_field(event, waits ? "monitorClass" : "objectClass");
    const tenure_thread *thread = thread_of(in->names, event);
    double amount =
        waits ? (double)amount_in(event, "duration") / 1e9 : (double)amount_in(event, "weight");
    return (tenure_thread_total){trace_of(in, event, class, waits),
                                 thread ? thread->name : "[unknown]", thread ? thread->os_id : 0,
                                 amount, 1};
}

static const tenure_heap_search *search_of(catalog *names, const found_chunk *found) {
    tenure_heap_search *search = own(&names->owned, NEW(tenure_heap_search));
    search->time_s = found->info.time_s;
    return search;
}

void read_jvm_events(raw_chunk *raw, const found_chunk *found, catalog *names, chunk_chains *chains,
                     chunk_records *records) {
    event_reader in = {.found = found, .names = names, .chains = chains};
    APPEND(records->heaps) = (tenure_heap_total){
        .name = JVM_HEAP, .search = found->info.has_search ? search_of(names, found) : NULL};
    cursor events = raw_chunk_events(raw);
    for (raw_event event; raw_chunk_next_event(raw, &events, &event);) {
        sample_record sample;
        bool is_live = read_sample(raw, event, &sample) && sample.time == found->group_ticks;
        bool waits = event.type && event.type->known_as == EVENT_LONG_WAIT;
        if (is_live) {
            tenure_value fields = event_as_value(raw, &event);
            APPEND(records->samples) = sample_of(&in, &fields);
        } else if (waits || is_named(&event, "jdk.ObjectAllocationSample")) {
            tenure_value fields = event_as_value(raw, &event);
            APPEND(records->thread_totals) = total_of(&in, &fields, waits);
        }
    }
    dictionary_free(&in.traces);
}
