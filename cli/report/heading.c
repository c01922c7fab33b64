#include "cli/report/heading.h"

#include <math.h>
#include <sys/wait.h>

#include "base/offline/text.h"
#include "cli/report/sentences.h"
#include "cli/terminal/line_writer.h"
#include "cli/view/jvm.h"
#include "format/heap_names.h"
#include "platform/libc.h"

enum { MAX_HEAPS = 4, MIN_RESERVED_SHOWN = 1 << 30, INDENT = 2 };

#define MIN_SHARE_SHOWN 0.03
#define MIN_OTHER_SHOWN 0.001

static char *ending_of(const report *subject, const process_findings *findings) {
    const observed_end *observed = &subject->options->observed;
    double recorded_s = findings->last->time_s;
    phrase recorded = duration_phrase(recorded_s);
    const tenure_process *process = findings->process;
    const tenure_chunk_info *latest = last_chunk(process);
    if (findings->last != latest && subject->source->options->filters) {
        return format_string(" as at %s of its %s", recorded.text,
                             duration_phrase(latest->time_s).text);
    }
    if (process->end == TENURE_END_CUT && observed->pid == process->pid) {
        double ran_s = (double)(observed->unix_ns - process->start_unix_ns) / 1e9;
        bool was_killed = WIFSIGNALED(observed->wait_status);
        const char *signal = was_killed ? libc_signal_name(WTERMSIG(observed->wait_status)) : "";
        return format_string(" ran %s and %s%s; the last checkpoint is %s before the end",
                             duration_phrase(ran_s).text,
                             was_killed ? "was killed by SIG" : "exited", signal ? signal : "RT",
                             duration_phrase(fmax(0, ran_s - recorded_s)).text);
    }
    if (findings->older.was_attached && process->end != TENURE_END_RUNNING) {
        static const char *const endings[] = {
            [TENURE_END_EXITED] = ", and exited",
            [TENURE_END_EXEC] = ", and became another program",
            [TENURE_END_STOPPED] = "",
            [TENURE_END_CUT] = "; it was killed, or its later chunks are not here"};
        return format_string(" was attached to for %s%s", recorded.text, endings[process->end]);
    }
    static const char *const sentences[][2] = {
        [TENURE_END_EXITED] = {"ran", " and exited"},
        [TENURE_END_EXEC] = {"ran", " and became another program"},
        [TENURE_END_STOPPED] = {"was recorded for", " and stopped recording"},
        [TENURE_END_RUNNING] = {"is running; its last checkpoint is at", ""},
        [TENURE_END_CUT] = {"ran at least", "; it was killed, or its later chunks are not here"},
    };
    return format_string(" %s %s%s", sentences[process->end][0], recorded.text,
                         sentences[process->end][1]);
}

/* Resident memory */

static void put_parts(const process_findings *findings, FILE *out) {
    static const char *const names[RESIDENT_PARTS] = {"live",
                                                      "inherited",
                                                      "from before the attach",
                                                      "free in the allocator",
                                                      "mappings",
                                                      "thread stacks",
                                                      "files",
                                                      "other"};
    double resident = (double)findings->last->resident_bytes;
    resident_split split = findings->resident.last;
    fprintf(out, "resident %s =", bytes_phrase(resident).text);
    for (resident_part part = 0; part < RESIDENT_PARTS; part++) {
        double bytes = split.bytes[part];
        if (part == PART_LIVE ||
            bytes >= (part == PART_OTHER ? MIN_OTHER_SHOWN : MIN_SHARE_SHOWN) * resident) {
            fprintf(out, " %s%s %s", part == PART_LIVE ? "" : "+ ", bytes_phrase(bytes).text,
                    part == PART_OTHER && isnan(split.bytes[PART_FREE]) ? "of unknown kind"
                                                                        : names[part]);
        } else if (part != PART_OTHER && bytes > 0) {
            split.bytes[PART_OTHER] += bytes;
        }
    }
}

static char *memory_of(const process_findings *findings) {
    const tenure_chunk_info *last = findings->last;
    double live = (double)last->live_bytes;
    double absent =
        last->residence && last->resident_bytes ? live - last->residence->live_bytes : NAN;
    text_builder builder;
    FILE *out = text_begin(&builder);
    if (isnan(absent)) {
        fprintf(out, "resident unknown, %s live", bytes_phrase(live).text);
    } else {
        put_parts(findings, out);
    }
    if (!isnan(absent) && findings->resident.whole.kind == VERDICT_GROWING) {
        fprintf(out, ", growing %s/s", bytes_phrase(findings->resident.whole.rate).text);
    }
    double least_shown = MIN_SHARE_SHOWN * (double)last->resident_bytes;
    if (absent > live / 4 && absent > least_shown) {
        fprintf(out, ", %s more is live but not resident", bytes_phrase(absent).text);
    }
    if (findings->peak->live_bytes / 2 > last->live_bytes &&
        (double)findings->peak->live_bytes > least_shown) {
        fprintf(out, ", %s live at the peak",
                bytes_phrase((double)findings->peak->live_bytes).text);
    }
    if (findings->lost_bytes > 0) {
        fprintf(out, ", %s lost", bytes_phrase(findings->lost_bytes).text);
    }
    return text_end(&builder);
}

/* Remarks */

static void remark(heading *words, text_style style, char *text) {
    if (text) {
        APPEND(words->remarks) = (paragraph){text, style};
    }
}

static char *cause_sentence(const process_findings *findings) {
    static const char *const causes[GROWTH_CAUSES] = {
        [CAUSE_SMALL_SITES] = "live memory, at sites that are each too small or too uneven to call",
        [CAUSE_INHERITED] = "memory that was inherited at the fork",
        [CAUSE_FRAGMENTATION] =
            "free memory in the allocator: most likely fragmentation, not a leak",
        [CAUSE_OVERHEAD_OF_GROWTH] = "the allocator's overhead, or fragmentation",
        [CAUSE_COLLECTED_HEAP] = "a collected heap: garbage, free space, or objects not yet tested",
        [CAUSE_UNSEEN_HEAP] =
            "heap that tenure saw no call for: sbrk, RTLD_DEEPBIND, or blocks of 0 bytes",
        [CAUSE_LIVE_OR_FREE] =
            "the heap, though neither its live nor its free part alone can be said to",
        [CAUSE_SMALL_MAPPINGS] =
            "mappings, from sites that are each too small or too uneven to call",
        [CAUSE_DEEPER_STACKS] = "thread stacks that are used ever deeper",
        [CAUSE_FILES] = "mapped files or shared memory",
        [CAUSE_UNSEEN_MEMORY] = ("memory that tenure cannot see: static data, or mappings that are "
                                 "inherited or made directly"),
        [CAUSE_UNSEEN_SINCE_ATTACH] = ("at no site: free memory in the allocator, older mappings "
                                       "that fill up, or calls that an attach cannot redirect"),
        [CAUSE_UNKNOWN] = "unknown, since resident memory could not be split into its parts",
    };
    return findings->growth_cause == CAUSE_NONE
               ? NULL
               : format_string("What grows%s, by %s/s, is %s.",
                               findings->growing_count > 0 ? " besides the sites" : "",
                               bytes_phrase(findings->resident.growing_part_rate).text,
                               causes[findings->growth_cause]);
}

static char *limit_sentence(const process_findings *findings) {
    const tenure_residence *measured = findings->last->residence;
    double seconds = findings->resident.seconds_to_limit;
    if (isnan(seconds) || !measured || isnan(measured->cgroup_limit_bytes)) {
        return NULL;
    }
    return format_string(
        "At this rate its cgroup %s its limit of %s in %s.",
        findings->process->end == TENURE_END_RUNNING ? "reaches" : "would have reached",
        bytes_phrase(measured->cgroup_limit_bytes).text, duration_phrase(seconds).text);
}

static char *idle_sentence(const process_findings *findings) {
    return findings->idle_s > 0 && findings->conclusion != CONCLUSION_STEADY
               ? format_string("It has been idle since %s, so the verdicts are of the time before.",
                               duration_phrase(findings->span_end->time_s).text)
               : NULL;
}

/* Only what the figures above do not say already. */
static char *heap_line(const tenure_heap_total *heap) {
    if (!heap->allocated_bytes || !(heap->is_collected || heap->parent || heap->committed_bytes)) {
        return NULL;
    }
    text_builder builder;
    FILE *out = text_begin(&builder);
    fprintf(out, "heap %s%s%s: %s live", heap->name, heap->parent ? ", inside " : "",
            heap->parent ? heap->parent : "", bytes_phrase((double)heap->live_bytes).text);
    if (heap->is_collected) {
        fprintf(out, " after %s collection%s", count_phrase((double)heap->collections).text,
                plural(heap->collections));
    }
    if (heap->untested_bytes) {
        fprintf(out, ", %s not through one yet", bytes_phrase((double)heap->untested_bytes).text);
    }
    if (heap->committed_bytes) {
        fprintf(out, "; uses %s of %s", bytes_phrase((double)heap->used_bytes).text,
                bytes_phrase((double)heap->committed_bytes).text);
    }
    return text_end(&builder);
}

static char *reservation_line(const tenure_heap_total *heap) {
    return heap->reserved_bytes >= MIN_RESERVED_SHOWN && heap->reserved_bytes / 2 > heap->live_bytes
               ? format_string("heap %s: %s resident, of %s of address space", heap->name,
                               bytes_phrase((double)heap->live_bytes).text,
                               bytes_phrase((double)heap->reserved_bytes).text)
               : NULL;
}

static char *unjoined_sentence(const process_findings *findings) {
    if (findings->unjoined_stacks == 0) {
        return NULL;
    }
    double threads = findings->last->residence->thread_count;
    return format_string(
        "%s stacks, but %s thread%s: one that ends keeps its stack until it is joined or detached.",
        count_phrase(findings->unjoined_stacks).text, count_phrase(threads).text,
        plural((size_t)threads));
}

static char *python_sentence(const process_findings *findings) {
    for (size_t i = 0; i < findings->heaps.count; i++) {
        const tenure_heap_total *heap = &findings->heaps.items[i];
        if (strcmp(heap->name, PYTHON_HEAP) == 0 && !heap->allocated_bytes &&
            heap->search_obstacle) {
            return format_string("Python's own objects and lines are not recorded: %s.",
                                 heap->search_obstacle);
        }
    }
    return findings->hides_python_objects
               ? copy_string("Python keeps small objects in mapped pools; without --no-python, or "
                             "with PYTHONMALLOC=malloc, each has a site.")
               : NULL;
}

/* The whole */

heading heading_of(const report *subject, const process_findings *findings) {
    const tenure_chunk_info *last = findings->last;
    if (!findings->process->is_tenure) {
        heading words = {.ending = format_string(": %s live sample%s at %s",
                                                 count_phrase((double)last->live_samples).text,
                                                 plural(last->live_samples),
                                                 duration_phrase(last->time_s).text)};
        remark(&words, STYLE_PLAIN, copy_string(jvm_caveat(BY_LIVE)));
        return words;
    }
    heading words = {.ending = ending_of(subject, findings), .memory = memory_of(findings)};
    remark(&words, STYLE_ALARM, cause_sentence(findings));
    remark(&words, STYLE_ALARM, rise_sentence(findings));
    remark(&words, STYLE_ALARM, limit_sentence(findings));
    remark(&words, STYLE_PLAIN, idle_sentence(findings));
    remark(&words, STYLE_PLAIN, attach_sentence(findings));
    bool lists_all = subject->source->options->lists_all;
    for (size_t i = 0, shown = 0; i < findings->heaps.count && (shown < MAX_HEAPS || lists_all);
         i++) {
        char *line = heap_line(&findings->heaps.items[i]);
        shown += line != NULL;
        remark(&words, STYLE_PLAIN, line);
        remark(&words, STYLE_PLAIN, reservation_line(&findings->heaps.items[i]));
    }
    remark(&words, STYLE_PLAIN, unjoined_sentence(findings));
    remark(&words, STYLE_PLAIN, python_sentence(findings));
    return words;
}

void heading_free(heading *words) {
    for (size_t i = 0; i < words->remarks.count; i++) {
        free(words->remarks.items[i].text);
    }
    free(words->remarks.items);
    free(words->ending);
    free(words->memory);
}

void put_heading(const report *subject, const process_findings *findings, FILE *out) {
    heading words = heading_of(subject, findings);
    put_process_name(findings->process, out);
    fprintf(out, "%s\n", words.ending);
    if (words.memory) {
        char *clause =
            conclusion_clause(findings, filters_samples(&subject->source->options->chosen));
        put_paragraph(out, 0, INDENT, words.memory, STYLE_PLAIN);
        put_paragraph(out, 0, INDENT, clause,
                      process_growth(findings) > 0 ? STYLE_ALARM : STYLE_BOLD);
        free(clause);
    }
    for (size_t i = 0; i < words.remarks.count; i++) {
        put_paragraph(out, 0, INDENT, words.remarks.items[i].text, words.remarks.items[i].style);
    }
    heading_free(&words);
}
