/* `locks --json`. */
#include "cli/locks/lock_report.h"

static json_t *place_json(const lock_report *subject, const wait_findings *findings,
                          trace_position position) {
    json_t *object = json_pack("{s:s, s:i, s:s?}", "site", position_function(position), "pid",
                               findings->last->process->pid, "kind", position.trace->type);
    SET("stack", stack_json(subject->source->symbolizer, position.trace));
    return object;
}

/* Keeps the longest first. */
static void insert_by_wait(json_t *array, json_t *object, double wait_s) {
    size_t place = json_array_size(array);
    while (place > 0 &&
           json_real_value(json_object_get(json_array_get(array, place - 1), "wait_s")) < wait_s) {
        place--;
    }
    SET("wait_s", json_real(wait_s));
    json_array_insert_new(array, place, object);
}

static void add_process(const lock_report *subject, const wait_findings *findings, json_t *sites,
                        json_t *longest) {
    for (size_t i = 0; i < findings->sites.count; i++) {
        const wait_site *each = &findings->sites.items[i];
        json_t *object = place_json(subject, findings, each->position);
        SET("lock", each->lock ? json_sprintf("%#lx", each->lock) : json_null());
        SET("lock_name", text_or_null(each->lock_name));
        SET("caller", each->caller ? json_string(each->caller) : json_null());
        SET("has_other_callers", json_boolean(each->has_other_callers));
        SET("waits", whole((double)each->waits));
        SET("longest_s", real_or_null(each->longest_s));
        insert_by_wait(sites, object, each->wait_s);
    }
    for (size_t i = 0; i < findings->longest.count; i++) {
        const placed_wait *each = &findings->longest.items[i];
        json_t *object = place_json(subject, findings, each->position);
        SET("time_s", json_real(each->wait.time_s));
        SET("thread", json_string(each->wait.thread->name));
        SET("lock", json_sprintf("%#lx", each->wait.address));
        insert_by_wait(longest, object, each->wait.wait_s);
    }
}

json_t *locks_json(const lock_report *subject) {
    json_t *sites = json_array();
    json_t *longest = json_array();
    tenure_lock_counts sum = {0};
    for (size_t i = 0; i < subject->processes.count; i++) {
        const tenure_lock_counts *counts = &subject->processes.items[i].counts;
        sum.dropped_waits += counts->dropped_waits;
        sum.dropped_wait_s += counts->dropped_wait_s;
        sum.dropped_long_waits += counts->dropped_long_waits;
        add_process(subject, &subject->processes.items[i], sites, longest);
    }
    json_t *object = new_document(&subject->warnings);
    SET("dropped", whole((double)sum.dropped_waits));
    SET("dropped_wait_s", json_real(sum.dropped_wait_s));
    SET("dropped_long_waits", whole((double)sum.dropped_long_waits));
    SET("sites", sites);
    SET("long_waits", longest);
    return object;
}
