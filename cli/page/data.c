#include "cli/page/data.h"

#include "cli/page/process.h"
#include "cli/page/words.h"
#include "cli/page/workers.h"

enum { MAX_DETAILED = 30, MAX_LISTED = 1000, MAX_WARNINGS = 50 };

/* In bytes: past the first, no further process gets its details; past the second, all is cut down.
 */
enum { ENOUGH_DATA = 1500 * 1000, MAX_DATA = 2800 * 1000 };

static json_t *summary_json(const report *subject, const process_findings *findings) {
    json_t *object = json_pack("{s:i}", "pid", findings->process->pid);
    SET("id", process_id_json(subject, findings));
    SET("command", shown_text(findings->process->command));
    SET("tone", json_string(tone_of(findings)));
    SET("headline", headline_of(subject, findings));
    return object;
}

static json_t *processes_json(page *target) {
    size_t count = target->subject->processes.count;
    json_t *listed = json_array();
    size_t size = 0;
    for (size_t i = 0; i < page_limit(target, count, MAX_LISTED); i++) {
        const process_findings *findings = target->subject->ranked.items[i];
        json_t *object = summary_json(target->subject, findings);
        bool has_room = size + target->frames.size + target->functions.size < ENOUGH_DATA;
        SET("details", i < MAX_DETAILED && has_room ? details_json(target, findings) : json_null());
        size += json_dumpb(object, NULL, 0, PAGE_JSON_FORMAT);
        json_array_append_new(listed, object);
    }
    return listed;
}

static json_t *document_json(page *target) {
    const report *subject = target->subject;
    json_t *warnings = json_array();
    for (size_t i = 0; i < page_limit(target, subject->warnings.count, MAX_WARNINGS); i++) {
        json_array_append_new(warnings, shown_sentence(subject->warnings.items[i]));
    }
    json_t *object = json_pack("{s:o}", "warnings", warnings);
    SET("warning_count", whole((double)subject->warnings.count));
    SET("path", shown_sentence(subject->source->path));
    SET("filters", shown_sentence(subject->source->options->filters));
    SET("has_source", json_boolean(target->has_source));
    SET("process_count", whole((double)subject->processes.count));
    SET("processes", processes_json(target));
    SET("workers", page_workers(target, page_limit(target, subject->processes.count, MAX_LISTED)));
    SET("frames", table_finish(&target->frames));
    SET("functions", table_finish(&target->functions));
    return object;
}

static char *embeddable_text(json_t *document) {
    static const char escape[] = "\\u003c";
    char *plain = json_dumps(document, PAGE_JSON_FORMAT);
    json_decref(document);
    if (!plain) {
        out_of_memory();
    }
    char *safe = allocate(strlen(plain) + 1, strlen(escape));
    char *out = safe;
    for (const char *at = plain; *at; at++) {
        out = *at == '<' ? stpcpy(out, escape) : mempcpy(out, at, 1);
    }
    free(plain);
    return safe;
}

char *page_data(const report *subject, bool has_source) {
    for (unsigned halvings = 0;; halvings++) {
        page target = {subject, has_source, halvings, table_open(), table_open()};
        char *data = embeddable_text(document_json(&target));
        if (strlen(data) <= MAX_DATA || MAX_LISTED >> halvings == 0) {
            return data;
        }
        free(data);
    }
}
