#include "cli/page/workers.h"

#include "cli/report/rows.h"

enum { MAX_ROWS = 8, MAX_MEMBERS = 1000 };

static json_t *row_json(page *target, const row *each) {
    trace_position position = each->site->position;
    json_t *object = json_pack("{s:o}", "site", shown_text(site_name(each->site)));
    SET("heap", shown_text(position.trace->heap));
    SET("type", shown_text(position.trace->type));
    SET("stack", page_stack(target, each->findings->process, position));
    SET("size", json_pack("[o, o, o]", whole(each->bytes), whole(each->bytes - each->margin),
                          whole(each->bytes + each->margin)));
    SET("growth_bytes_per_s", whole(each->rate));
    SET("process_count", whole((double)each->processes));
    SET("most_in", process_id_json(target->subject, each->findings));
    SET("trace", whole((double)position.trace->index));
    return object;
}

static json_t *group_json(page *target, const process_group *group) {
    json_t *members = json_array();
    for (size_t i = 0; i < page_limit(target, group->count, MAX_MEMBERS); i++) {
        json_array_append_new(members, process_id_json(target->subject, group->items[i]));
    }
    row_list rows = rows_of(group, grows, site_size);
    json_t *sites = json_array();
    for (size_t i = 0; i < page_limit(target, rows.count, MAX_ROWS); i++) {
        json_array_append_new(sites, row_json(target, &rows.items[i]));
    }
    char *ending = workers_ending(group);
    char *summary = workers_conclusion(group);
    json_t *object = json_pack("{s:o, s:o}", "members", members, "sites", sites);
    SET("site_count", whole((double)rows.count));
    SET("ending", shown_sentence(ending));
    SET("conclusion", shown_sentence(summary));
    free(summary);
    free(ending);
    free(rows.items);
    return object;
}

json_t *page_workers(page *target, size_t listed) {
    const report *subject = target->subject;
    json_t *groups = json_array();
    bool *has_group = allocate(subject->processes.count, sizeof *has_group);
    for (size_t i = 0; i < listed; i++) {
        const process_findings *first = subject->ranked.items[i];
        if (has_group[first - subject->processes.items] || !first->process->is_tenure) {
            continue;
        }
        process_group group = workers_beside(subject, first);
        for (size_t j = 0; j < group.count; j++) {
            has_group[group.items[j] - subject->processes.items] = true;
        }
        if (group.count > 1) {
            json_array_append_new(groups, group_json(target, &group));
        }
        free(group.items);
    }
    free(has_group);
    return groups;
}
