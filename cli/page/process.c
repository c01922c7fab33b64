#include "cli/page/process.h"

#include "analysis/history.h"
#include "analysis/tally.h"
#include "cli/page/probes.h"
#include "cli/page/profile.h"
#include "cli/page/words.h"

enum { MAX_SITES = 80, MAX_SMALL_LOST = 20, MAX_THREADS = 8 };

/* For choosing: a site that has emptied may have been the largest in the chart. */
static int compare_peaks(const void *first, const void *second) {
    const site *a = first;
    const site *b = second;
    int order = ORDER(growth_of(b->verdict), growth_of(a->verdict));
    order = order ? order
                  : (b->verdict.rise >= MIN_GROWTH_BYTES) - (a->verdict.rise >= MIN_GROWTH_BYTES);
    order = order ? order : ORDER(b->peak_bytes, a->peak_bytes);
    order = order ? order : ORDER(b->live.objects, a->live.objects);
    order = order ? order : strcmp(site_name(a), site_name(b));
    return order ? order : ORDER(a->position.trace->index, b->position.trace->index);
}

static int compare_sizes(const void *first, const void *second) {
    const site *a = first;
    const site *b = second;
    int order = ORDER(growth_of(b->verdict), growth_of(a->verdict));
    order = order ? order : ORDER(site_size(b)->bytes, site_size(a)->bytes);
    return order ? order : compare_peaks(a, b);
}

/* The findings with only the sites that the page lists. Free their items, and no more. Another
 * recorder's sites count only while they have samples. */
static process_findings with_listed_sites(const page *target, const process_findings *findings,
                                          size_t *all_count) {
    process_findings listed = *findings;
    site *sites = listed.sites.items = allocate(findings->sites.count, sizeof *sites);
    size_t count = 0;
    for (size_t i = 0; i < findings->sites.count; i++) {
        sites[count] = findings->sites.items[i];
        count += findings->process->is_tenure || sites[count].live.objects > 0;
    }
    listed.sites.count = *all_count = count;
    SORT(listed.sites, compare_peaks);
    listed.sites.count = page_limit(target, count, MAX_SITES);
    size_t most = listed.sites.count + page_limit(target, count, MAX_SMALL_LOST);
    for (size_t i = listed.sites.count; i < count && listed.sites.count < most; i++) {
        if (is_losing(&sites[i])) {
            sites[listed.sites.count++] = sites[i];
        }
    }
    SORT(listed.sites, compare_sizes);
    return listed;
}

static json_t *estimate_json(const sized_estimate *size) {
    return json_pack("[o, o, o]", whole(size->bytes), whole(size->range.low),
                     whole(size->range.high));
}

static json_t *ages_json(const site_history *history) {
    if (!history->aged_at) {
        return json_null();
    }
    json_t *bins = json_array();
    for (size_t i = 0; i < AGE_BINS; i++) {
        json_array_append_new(bins, whole(history->by_age[i]));
    }
    return json_pack("{s:f, s:f, s:o}", "at_s", history->aged_at->time_s, "oldest_s",
                     history->oldest_s, "bins", bins);
}

static void add_history(json_t *object, const process_history *whole_run,
                        const site_history *history) {
    json_t *series = json_array();
    for (size_t i = 0; i < whole_run->count; i++) {
        json_array_append_new(series, estimate_json(&history->at[i]));
    }
    SET("series", series);
    SET("ages", ages_json(history));
}

static json_t *threads_json(const process_findings *findings, const site *each) {
    double total = 0;
    for (size_t i = 0; i < each->threads.count; i++) {
        total += each->threads.items[i].bytes;
    }
    json_t *listed = json_array();
    for (size_t i = 0; i < each->threads.count && i < MAX_THREADS; i++) {
        const thread_share *share = &each->threads.items[i];
        json_t *object = json_pack("{s:o}", "name", shown_text(share->thread->name));
        SET("exited", json_boolean(findings->process->is_tenure && share->thread->has_exited));
        SET("share", real_or_null(share->bytes / total));
        json_array_append_new(listed, object);
    }
    return listed;
}

static json_t *size_note(const process_findings *findings, const site *each) {
    return !each->was_emptied_by_shutdown ? json_null()
           : findings->saw_shutdown
               ? json_string("size before the shutdown")
               : json_sprintf("size at %s", duration_phrase(findings->span_end->time_s).text);
}

static json_t *page_site(page *target, const process_findings *findings, const site *each) {
    json_t *object = site_json(target->subject, findings, each);
    show_texts(object);
    bool loses_elsewhere =
        each->lost_position.location && each->lost_position.trace != each->position.trace;
    SET("stack", page_stack(target, findings->process, each->position));
    SET("lost_stack", loses_elsewhere && each->reach.kind != SITE_LOST
                          ? page_stack(target, findings->process, each->lost_position)
                          : json_null());
    SET("trace", whole((double)each->position.trace->index));
    SET("size_matters", json_boolean(size_matters(findings, site_size(each)->bytes)));
    SET("has_risen", json_boolean(has_risen(findings, each)));
    SET("stack_count", whole((double)each->traces.count));
    SET("adds_up", json_boolean(adds_up(&target->subject->source->options->chosen,
                                        heap_of(findings, each->position.trace))));
    SET("sentence", verdict_sentence(findings, each));
    SET("remarks", remarks_json(findings, each));
    SET("size_note", size_note(findings, each));
    SET("holders", holder_sentence(findings, each));
    SET("size", estimate_json(site_size(each)));
    SET("objects", whole(site_size(each)->objects));
    SET("threads", threads_json(findings, each));
    SET("thread_count", whole((double)each->threads.count));
    return object;
}

/* A digit for this moment and for each later one. */
static json_t *judged_ranges_json(const process_history *history, size_t from) {
    char digits[MAX_MOMENTS + 1] = "";
    for (size_t to = from; to < history->count; to++) {
        chunk_range range = {history->places[from], history->places[to] + 1};
        digits[to - from] =
            can_be_judged_between(history->moments[from]->process, range) ? '1' : '0';
    }
    return json_string(digits);
}

static json_t *moments_json(const process_history *history, const selection *chosen) {
    json_t *moments = json_array();
    for (size_t i = 0; i < history->count; i++) {
        const tenure_chunk_info *info = history->moments[i];
        bool is_measured = info->resident_bytes && info->process->is_tenure;
        json_t *object = json_pack("{s:f}", "time_s", info->time_s);
        SET("judged_ranges", judged_ranges_json(history, i));
        SET("rest", whole(history->rest[i]));
        SET("resident", whole_if(is_measured, (double)info->resident_bytes));
        resident_split split = split_resident(info);
        bool is_split = is_measured && !filters_samples(chosen);
        SET("free", is_split ? whole_or_null(split.bytes[PART_FREE]) : json_null());
        SET("older", is_split ? whole_or_null(split.bytes[PART_OLDER]) : json_null());
        json_array_append_new(moments, object);
    }
    return moments;
}

json_t *details_json(page *target, const process_findings *findings) {
    view *source = target->subject->source;
    size_t all_count = 0;
    process_findings listed = with_listed_sites(target, findings, &all_count);
    process_history history = find_history(source->reader, findings, &source->options->chosen,
                                           listed.sites.items, listed.sites.count);
    json_t *sites = json_array();
    for (size_t i = 0; i < listed.sites.count; i++) {
        json_t *entry = page_site(target, findings, &listed.sites.items[i]);
        add_history(entry, &history, &history.sites[i]);
        json_array_append_new(sites, entry);
    }
    json_t *object = json_pack("{s:o}", "sites", sites);
    SET("site_count", whole((double)all_count));
    SET("unit", json_string(findings->process->is_tenure ? "bytes" : "samples"));
    SET("started_unix_s", whole((double)findings->process->start_unix_ns / 1e9));
    SET("was_attached", json_boolean(findings->older.was_attached));
    SET("heading", heading_json(target->subject, findings));
    SET("is_loss_notable", json_boolean(findings->is_loss_notable));
    SET("growing_count", whole((double)findings->growing_count));
    SET("missing_holders", all_count > 0 ? missing_holders_json(findings) : json_null());
    SET("certainty", certainty_of(target->subject, findings));
    SET("judged_s", findings->could_be_judged
                        ? json_pack("[f, f]", findings->judged_from_s, findings->span_end->time_s)
                        : json_null());
    SET("moments", moments_json(&history, &source->options->chosen));
    SET("profile", profile_json(target, findings));
    SET("locks", page_locks(target, findings->process));
    SET("usage", page_usage(target, findings->process));
    free(history.sites);
    free(listed.sites.items);
    return object;
}
