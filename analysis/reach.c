#include "analysis/reach.h"

#include <math.h>

#include "analysis/site_reach.h"

enum { MAX_SEARCHES_READ = 8, MAX_EARLIER_SEARCHES = 4 };

/* By how much a site may have grown since a search, for that to explain what was found later. */
enum { MAX_GROWTH = 8 };

/* Every interpreter loses a few blocks as it starts, which is not the script's doing. */
enum { INTERPRETER_TRIFLE = 64 << 10 };

const char *reach_name(reach_kind kind) {
    static const char *const names[] = {[SITE_UNKNOWN] = "unknown",
                                        [SITE_HELD] = "held",
                                        [SITE_LOST] = "lost",
                                        [SITE_MIXED] = "mixed"};
    return names[kind];
}

static bool is_mostly_held(const site_reach *reach) {
    return reach->root && reach->held_bytes >= searched_bytes(reach) / 2;
}

static bool was_seen_emptied(const reach_subject *subject) {
    return subject->emptied_s > 0 && subject->reach->search->time_s > subject->emptied_s;
}

static bool is_mostly_unreached(const site_reach *reach) {
    return reach->unsure_bytes + reach->garbage_bytes > searched_bytes(reach) / 2;
}

/* Whether the end may have taken away its holder. */
static bool was_seen_orphaned(const site_reach *reach) {
    return reach->search->is_at_end && (reach->may_be_left_behind || is_mostly_unreached(reach) ||
                                        (reach->lost_bytes > 0 && !reach->root));
}

static bool needs_earlier_search(const reach_subject *subject) {
    if (subject->reach->formerly_held_bytes > 0) {
        return false;
    }
    return subject->reach->search ? was_seen_emptied(subject) || was_seen_orphaned(subject->reach)
                                  : subject->matters || subject->emptied_s > 0;
}

/* What the interpreter held while it ran is not lost, and what it had lost by then is. */
static bool supersedes_shutdown(site_reach *earlier, const site_reach *latest) {
    if (latest->lost_bytes == 0 && earlier->lost_bytes < INTERPRETER_TRIFLE) {
        earlier->unsure_bytes += earlier->lost_bytes;
        earlier->lost_bytes = 0;
        earlier->lost_trace = NULL;
        earlier->kind = kind_of_reach(earlier);
    }
    return MAX_GROWTH * (earlier->held_bytes + earlier->unsure_bytes) >= latest->lost_bytes;
}

/* Gives `earlier` what stays true of the later search, and returns whether it is to replace it. */
static bool supersedes(site_reach *earlier, const reach_subject *subject) {
    const site_reach *latest = subject->reach;
    if (latest->may_be_left_behind || (is_mostly_unreached(latest) && is_mostly_held(earlier))) {
        return supersedes_shutdown(earlier, latest);
    }
    if (!is_mostly_held(earlier) || earlier->held_bytes <= 2 * latest->held_bytes ||
        MAX_GROWTH * earlier->held_bytes < latest->lost_bytes) {
        return false;
    }
    bool is_orphaned = latest->lost_bytes > (subject->emptied_s > 0 ? earlier->held_bytes : 0);
    earlier->formerly_held_bytes = is_orphaned ? earlier->held_bytes : 0;
    earlier->held_bytes =
        is_orphaned ? latest->held_bytes
                    : earlier->held_bytes - fmax(0, latest->lost_bytes - earlier->lost_bytes);
    earlier->root_bytes =
        is_orphaned ? earlier->root_bytes : fmin(earlier->root_bytes, earlier->held_bytes);
    earlier->lost_bytes = latest->lost_bytes; /* only that search can say what is lost for good */
    earlier->unsure_bytes = latest->unsure_bytes;
    earlier->lost_trace = latest->lost_trace;
    earlier->kind = kind_of_reach(earlier);
    return true;
}

/* Returns whether a heap that has something live still lacks an answer. */
static bool take_heaps(const reach_query *query, const tenure_chunk *chunk) {
    bool lacks_answer = false;
    const tenure_heap_total *total = NULL;
    for (size_t i = 0; i < query->heap_count && (total = tenure_chunk_heap_total(chunk, i)); i++) {
        heap_reach *heap = &query->heaps[i];
        heap->latest = heap->latest ? heap->latest : total->search;
        if (!heap->used && total->search && !total->search->problem) {
            heap->used = total->search;
        }
        lacks_answer |= !heap->used && total->live_bytes > 0 && !total->is_mapped;
    }
    return lacks_answer;
}

/* Returns whether a site needs an earlier search. */
static bool take_sites(const reach_query *query, const tenure_chunk *chunk) {
    site_reach *found = reach_in_chunk(query, chunk);
    bool needs_earlier = false;
    for (size_t i = 0; i < query->site_count; i++) {
        const reach_subject *subject = &query->sites[i];
        site_reach *unused = &found[i];
        if (found[i].search &&
            (found[i].search == query->heaps[found[i].heap_index].used ||
             (needs_earlier_search(subject) && supersedes(&found[i], subject)))) {
            site_reach replaced = *subject->reach;
            *subject->reach = found[i];
            *unused = replaced;
        }
        chain_free(&unused->steps);
        needs_earlier |= needs_earlier_search(subject);
    }
    free(found);
    return needs_earlier;
}

void find_reach(const reach_query *query) {
    chunk_range range = {0, query->process->chunk_count};
    if (!query->process->is_tenure) { /* its counts are of one dump, and so must its paths be */
        range.end = select_chunks(query->chosen, query->process).end;
        range.first = range.end - (range.end > 0);
    }
    bool goes_on = true;
    size_t read = 0;
    size_t answered = 0;
    for (size_t i = range.end; goes_on && read < MAX_SEARCHES_READ && i-- > range.first;) {
        const tenure_chunk_info *info = tenure_process_chunk(query->process, i);
        tenure_chunk *chunk = info->has_search ? tenure_chunk_open(query->reader, info) : NULL;
        if (chunk) {
            bool lacks_answer = take_heaps(query, chunk);
            answered += !lacks_answer;
            goes_on =
                (take_sites(query, chunk) && answered <= MAX_EARLIER_SEARCHES) || lacks_answer;
            tenure_chunk_close(chunk);
            read++;
        }
    }
}
