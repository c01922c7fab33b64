#include "cli/report/heading.h"

#include <math.h>
#include <sys/wait.h>

#include "cli/terminal/line_writer.h"
#include "cli/view/jvm.h"
#include "platform/text_file.h"

enum { MOST_HEAPS = 4, LEAST_RESERVED_SHOWN = 1 << 30 };

#define LEAST_SHARE_SHOWN 0.03

static void put_ending(const report *subject, const process_findings *findings, FILE *out) {
    const observed_end *observed = &subject->options->observed;
    double recorded_s = findings->last->time_s;
    phrase recorded = duration_phrase(recorded_s);
    const tenure_process *process = findings->process;
    const tenure_chunk_info *latest = last_chunk(process);
    if (findings->last != latest && subject->source->options->filters) {
        fprintf(out, "as at %s of its %s\n", recorded.text, duration_phrase(latest->time_s).text);
        return;
    }
    tenure_end end = findings->process->end;
    if (end == TENURE_END_CUT && observed->pid == findings->process->pid) {
        double ran_s = (double)(observed->unix_ns - findings->process->start_unix_ns) / 1e9;
        bool was_killed = WIFSIGNALED(observed->wait_status);
        const char *signal = was_killed ? sigabbrev_np(WTERMSIG(observed->wait_status)) : "";
        fprintf(out, "ran %s and %s%s; the last checkpoint is %s before the end\n",
                duration_phrase(ran_s).text, was_killed ? "was killed by SIG" : "exited",
                signal ? signal : "RT", duration_phrase(fmax(0, ran_s - recorded_s)).text);
        return;
    }
    static const char *const sentences[][2] = {
        [TENURE_END_EXITED] = {"ran", " and exited"},
        [TENURE_END_EXEC] = {"ran", " and became another program"},
        [TENURE_END_STOPPED] = {"was recorded for", " and stopped recording"},
        [TENURE_END_RUNNING] = {"is running; its last checkpoint is at", ""},
        [TENURE_END_CUT] = {"ran at least", "; it was killed, or its later chunks are not here"},
    };
    fprintf(out, "%s %s%s\n", sentences[end][0], recorded.text, sentences[end][1]);
}

/* Only what the figures above do not say already. */
static bool put_heap(const tenure_heap_total *heap, FILE *out) {
    if (!heap->allocated_bytes || !(heap->is_collected || heap->parent || heap->committed_bytes)) {
        return false;
    }
    fputs("heap ", out);
    put_text(out, heap->name);
    if (heap->parent) {
        fputs(", inside ", out);
        put_text(out, heap->parent);
    }
    fprintf(out, ": %s live", bytes_phrase((double)heap->live_bytes).text);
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
    fputc('\n', out);
    return true;
}

/* Resident memory */

static bool has_collected_heap(const process_findings *findings) {
    bool has_one = false;
    for (size_t i = 0; i < findings->heaps.count; i++) {
        has_one |=
            findings->heaps.items[i].is_collected && findings->heaps.items[i].allocated_bytes;
    }
    return has_one;
}

static void put_parts(line_writer *line, const process_findings *findings) {
    static const char *const names[RESIDENT_PARTS] = {
        "live",  "inherited", "free in the allocator", "mappings", "thread stacks",
        "files", "other"};
    const tenure_chunk_info *last = findings->last;
    double resident = (double)last->resident_bytes;
    resident_split split = findings->resident.last;
    put_piece(line, "", format_string("resident %s =", bytes_phrase(resident).text), STYLE_PLAIN);
    for (resident_part part = 0; part < RESIDENT_PARTS; part++) {
        double bytes = split.bytes[part];
        if (part == PART_LIVE ||
            bytes >= (part == PART_OTHER ? 0.001 : LEAST_SHARE_SHOWN) * resident) {
            put_piece(line, " ",
                      format_string("%s%s %s", part == PART_LIVE ? "" : "+ ",
                                    bytes_phrase(bytes).text, names[part]),
                      STYLE_PLAIN);
        } else if (part != PART_OTHER && bytes > 0) {
            split.bytes[PART_OTHER] += bytes;
        }
    }
}

static void put_remark(line_writer *line, char *text) {
    fputc(',', line->out);
    line->used++;
    put_piece(line, " ", text, STYLE_PLAIN);
}

static void put_memory(const process_findings *findings, bool is_filtered, FILE *out) {
    const tenure_chunk_info *last = findings->last;
    double live = (double)last->live_bytes;
    double absent =
        last->residence && last->resident_bytes ? live - last->residence->live_bytes : NAN;
    line_writer line = {out, 2, SCREEN_WIDTH - 3, 0, INT16_MAX};
    if (isnan(absent)) {
        put_piece(&line, "", format_string("resident unknown, %s live", bytes_phrase(live).text),
                  STYLE_PLAIN);
    } else {
        put_parts(&line, findings);
    }
    double least_shown = LEAST_SHARE_SHOWN * (double)last->resident_bytes;
    if (absent > live / 4 && absent > least_shown) {
        put_remark(&line,
                   format_string("%s more is live but not resident", bytes_phrase(absent).text));
    }
    if (findings->peak->live_bytes / 2 > last->live_bytes &&
        (double)findings->peak->live_bytes > least_shown) {
        put_remark(&line, format_string("%s live at the peak",
                                        bytes_phrase((double)findings->peak->live_bytes).text));
    }
    if (findings->lost_bytes > 0) {
        put_remark(&line, format_string("%s lost", bytes_phrase(findings->lost_bytes).text));
    }
    if (findings->growth_rate > 0) {
        put_remark(&line, format_string("growing %s/s", bytes_phrase(findings->growth_rate).text));
    } else if (findings->could_be_judged) {
        put_remark(&line, format_string("no %ssite is growing", is_filtered ? "such " : ""));
    }
    fputc('\n', out);
}

static const char *cause_of_growth(const process_findings *findings) {
    static const char *const causes[RESIDENT_PARTS] = {
        [PART_LIVE] = "live memory, at sites that are each too small or too uneven to call",
        [PART_INHERITED] = "memory that was inherited at the fork",
        [PART_FREE] = "free memory in the allocator: most likely fragmentation, not a leak",
        [PART_MAPPINGS] = "mappings, from sites that are each too small or too uneven to call",
        [PART_STACKS] = "thread stacks that are used ever deeper",
        [PART_FILES] = "mapped files or shared memory",
        [PART_OTHER] =
            ("memory that tenure cannot see: static data, or mappings that are inherited "
             "or made directly"),
    };
    const resident_findings *resident = &findings->resident;
    bool is_free = resident->growing_part == PART_FREE;
    bool was_ever_allocated = findings->allocated_bytes - (double)findings->last->live_bytes >=
                              resident->last.bytes[PART_FREE] / 2;
    return resident->is_live_or_free
               ? "the heap, though neither its live nor its free part alone can be said to"
           : is_free && !was_ever_allocated
               ? "heap that tenure saw no call for: sbrk, RTLD_DEEPBIND, or blocks of 0 bytes"
           : is_free && has_collected_heap(findings)
               ? "a collected heap: garbage, free space, or objects not yet tested"
           : is_free && findings->growth_rate > 0 ? "the allocator's overhead, or fragmentation"
                                                  : causes[resident->growing_part];
}

static void put_outlook(const process_findings *findings, FILE *out) {
    const resident_findings *resident = &findings->resident;
    set_style(out, STYLE_ALARM);
    if (resident->has_unexplained_growth) {
        fprintf(out, "Resident memory climbs %s/s%s. What grows%s, by %s/s, is\n  %s.\n",
                bytes_phrase(resident->whole.rate).text,
                findings->growth_rate > 0 ? "" : " all the same",
                findings->growth_rate > 0 ? " besides the sites" : "",
                bytes_phrase(resident->growing_part_rate).text, cause_of_growth(findings));
    }
    const tenure_residence *measured = findings->last->residence;
    if (!isnan(resident->seconds_to_limit) && measured && !isnan(measured->cgroup_limit_bytes)) {
        fprintf(out, "At this rate its cgroup %s its limit of %s in %s.\n",
                findings->process->end == TENURE_END_RUNNING ? "reaches" : "would have reached",
                bytes_phrase(measured->cgroup_limit_bytes).text,
                duration_phrase(resident->seconds_to_limit).text);
    }
    set_style(out, STYLE_PLAIN);
}

/* Mapped heaps */

static void put_unjoined_threads(const process_findings *findings, FILE *out) {
    double stacks = 0;
    bool grows = false;
    for (const site *each = findings->sites.items;
         each < findings->sites.items + findings->sites.count; each++) {
        stacks += each->part == PART_STACKS ? each->live.objects : 0;
        grows |= each->part == PART_STACKS && each->verdict.kind == VERDICT_GROWING;
    }
    double threads = findings->last->residence ? findings->last->residence->thread_count : NAN;
    if (grows && stacks > 2 * threads) {
        fprintf(out,
                "%s stacks, but %s thread%s: one that ends keeps its stack until it is joined or "
                "detached.\n",
                count_phrase(stacks).text, count_phrase(threads).text, plural((size_t)threads));
    }
}

static void put_hint_for_python(const process_findings *findings, FILE *out) {
    const site *first = ITEM_OR_NULL(findings->sites, 0);
    if (first && first->part == PART_MAPPINGS && first->verdict.kind == VERDICT_GROWING &&
        after_prefix(findings->process->command, "python")) {
        fputs("Python keeps small objects in mapped pools; with PYTHONMALLOC=malloc each has a "
              "site.\n",
              out);
    }
}

static void put_reservation(const tenure_heap_total *heap, FILE *out) {
    if (heap->reserved_bytes >= LEAST_RESERVED_SHOWN &&
        heap->reserved_bytes / 2 > heap->live_bytes) {
        fputs("heap ", out);
        put_text(out, heap->name);
        fprintf(out, ": %s resident, of %s of address space\n",
                bytes_phrase((double)heap->live_bytes).text,
                bytes_phrase((double)heap->reserved_bytes).text);
    }
}

void put_heading(const report *subject, const process_findings *findings, FILE *out) {
    put_process_name(findings->process, out);
    if (!findings->process->is_tenure) {
        const tenure_chunk_info *last = findings->last;
        fprintf(out, ": %s live sample%s at %s\n%s\n",
                count_phrase((double)last->live_samples).text, plural(last->live_samples),
                duration_phrase(last->time_s).text, jvm_caveat(BY_LIVE));
        return;
    }
    fputc(' ', out);
    put_ending(subject, findings, out);
    put_memory(findings, filters_samples(&subject->source->options->chosen), out);
    put_outlook(findings, out);
    size_t shown = 0;
    for (size_t i = 0;
         i < findings->heaps.count && (shown < MOST_HEAPS || subject->source->options->lists_all);
         i++) {
        shown += put_heap(&findings->heaps.items[i], out);
        put_reservation(&findings->heaps.items[i], out);
    }
    put_unjoined_threads(findings, out);
    put_hint_for_python(findings, out);
}
