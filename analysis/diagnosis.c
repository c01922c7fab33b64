#include "analysis/diagnosis.h"

#include "analysis/older_memory.h"
#include "decoder/symbolizer.h"
#include "format/heap_names.h"

#define NOTABLE_LOST_SHARE 0.01 /* of resident memory */
#define MAX_OVERHEAD 32         /* bytes that an allocator takes for a block of one byte */
#define STACKS_PER_THREAD 2     /* glibc keeps some for reuse */

/* Memory is unseen if so much of the anonymous pages is in no known part. An allocator is looked
 * for if all that was ever allocated is less than the other share of them. */
#define MIN_UNSEEN_BYTES 16e6
#define UNSEEN_SHARE 0.75
#define SUSPICIOUSLY_LITTLE_SHARE 0.25

/* The sites */

/* A nested heap's growth is its parent's too, if the parent is recorded and shows it. */
static void add_up(process_findings *findings, const process_tally *tally) {
    double rates[2] = {0};
    double part_rates[RESIDENT_PARTS] = {0};
    for (size_t i = 0; i < findings->sites.count; i++) {
        const site *each = &findings->sites.items[i];
        double rate = growth_of(each->verdict);
        findings->growing_count += is_growing(each);
        rates[each->is_nested] += rate;
        part_rates[each->part] += each->is_nested ? 0 : rate;
        findings->lost_bytes += each->is_nested || each->is_suppressed ? 0 : each->reach.lost_bytes;
        findings->unsure_bytes += each->is_suppressed ? 0 : each->reach.unsure_bytes;
    }
    findings->growth_rate = fmax(rates[false], rates[true]);
    double own_bytes[MAX_PICKS] = {0};
    find_own_bytes(tally, own_bytes);
    findings->resident =
        find_resident_growth(&tally->line, tally->picks, own_bytes, tally->last, part_rates);
    findings->resident.has_unexplained_growth &= !filters_samples(tally->chosen);
    for (size_t i = 0; i < findings->heaps.count; i++) {
        const tenure_heap_total *heap = &findings->heaps.items[i];
        findings->allocated_bytes +=
            heap->parent || heap->is_mapped ? 0 : (double)heap->allocated_bytes;
    }
}

static void count_site(site_count *sites, double *most_bytes, const site *each, double bytes) {
    sites->count++;
    sites->bytes += bytes;
    if (bytes > *most_bytes) {
        *most_bytes = bytes;
        sites->largest = each;
    }
}

static void count_open_questions(process_findings *findings) {
    double most_replaced = 0;
    double most_risen = 0;
    double most_undecided = 0;
    double most_impossible = 0;
    double most_beside_older[OLDER_STANDINGS] = {0};
    for (size_t i = 0; i < findings->sites.count && findings->process->is_tenure; i++) {
        const site *each = &findings->sites.items[i];
        double size = site_size(each)->bytes;
        if (is_replacing(each)) {
            count_site(&findings->replacing, &most_replaced, each, each->changes[FROM_MIDDLE].rise);
        }
        if (each->beside_older == OLDER_REPLACED || each->beside_older == OLDER_UNTOLD) {
            count_site(each->beside_older == OLDER_UNTOLD ? &findings->older.untold
                                                          : &findings->older.replacing,
                       &most_beside_older[each->beside_older], each,
                       each->changes[FROM_MIDDLE].rise);
        }
        if (each->has_missed_frees) {
            count_site(&findings->impossible, &most_impossible, each, size);
        }
        if (has_risen(findings, each)) {
            count_site(&findings->risen, &most_risen, each, each->verdict.rise);
        } else if (findings->could_be_judged && each->verdict.kind == VERDICT_UNKNOWN &&
                   size >= MIN_GROWTH_BYTES && size_matters(findings, size)) {
            count_site(&findings->undecided, &most_undecided, each, size);
        }
    }
}

static void conclude(process_findings *findings, const process_tally *tally) {
    bool is_whole = !filters_samples(tally->chosen);
    const verdict *resident = &findings->resident.whole;
    bool has_whole_risen = is_whole && (resident->rise > 0 || has_whole_heap_grown(findings));
    findings->conclusion = findings->growing_count > 0 ? CONCLUSION_GROWING
                           : is_whole && resident->kind == VERDICT_GROWING
                               ? CONCLUSION_RESIDENT_GROWING
                           : !findings->could_be_judged                   ? CONCLUSION_NOT_JUDGED
                           : findings->risen.count > 0 || has_whole_risen ? CONCLUSION_RISEN
                           : findings->undecided.count > 0                ? CONCLUSION_UNDECIDED
                                                                          : CONCLUSION_STEADY;
    findings->record_longer_s =
        !findings->process->is_tenure ? 0
        : !findings->could_be_judged  ? time_until_verdicts_s(&tally->line)
        : findings->risen.largest     ? findings->risen.largest->verdict.record_longer_s
        : findings->conclusion == CONCLUSION_RISEN
            ? (resident->rise > 0 ? resident->record_longer_s : tally->line.span_s)
            : 0;
}

static bool was_fully_searched(const process_findings *findings) {
    for (size_t i = 0; i < findings->heaps.count; i++) {
        const tenure_heap_total *heap = &findings->heaps.items[i];
        const tenure_heap_search *search = findings->searches[i].used;
        if (heap->live_bytes > 0 && !heap->is_collected && !heap->is_mapped &&
            (!search || search->misses_memory || search->is_unasked)) {
            return false;
        }
    }
    return true;
}

/* Otherwise the memory may have gone at any time in between, or with no shutdown at all. */
static bool saw_shutdown(const process_findings *findings) {
    const tenure_chunk_info *last = findings->last;
    return last->end == TENURE_END_EXITED && findings->span_end->time_s + findings->idle_s >=
                                                 (1 - 2 * PERHAPS_SHUTDOWN) * last->time_s;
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

static growth_cause cause_of_free_growth(const process_findings *findings) {
    double ever_freed = findings->allocated_bytes - (double)findings->last->live_bytes;
    bool could_be_overhead =
        findings->resident.growing_part_rate < MAX_OVERHEAD * findings->growth_rate;
    return ever_freed < findings->resident.last.bytes[PART_FREE] / 2 ? CAUSE_UNSEEN_HEAP
           : has_collected_heap(findings)                            ? CAUSE_COLLECTED_HEAP
           : could_be_overhead                                       ? CAUSE_OVERHEAD_OF_GROWTH
                                                                     : CAUSE_FRAGMENTATION;
}

static bool is_split_known(const process_findings *findings) {
    const double *parts = findings->resident.last.bytes;
    return !isnan(parts[PART_FREE] + parts[PART_STACKS] + parts[PART_FILES]);
}

static growth_cause cause_of_growth(const process_findings *findings) {
    static const growth_cause causes[RESIDENT_PARTS] = {[PART_LIVE] = CAUSE_SMALL_SITES,
                                                        [PART_INHERITED] = CAUSE_INHERITED,
                                                        [PART_MAPPINGS] = CAUSE_SMALL_MAPPINGS,
                                                        [PART_STACKS] = CAUSE_DEEPER_STACKS,
                                                        [PART_FILES] = CAUSE_FILES,
                                                        [PART_OTHER] = CAUSE_UNSEEN_MEMORY};
    const resident_findings *resident = &findings->resident;
    if (resident->growing_part == PART_LIVE && findings->older.untold.count > 0) {
        return CAUSE_NONE; /* those sites are named */
    }
    if (findings->older.was_attached && resident->has_unexplained_growth &&
        (resident->growing_part == PART_OLDER || resident->growing_part == PART_OTHER)) {
        return CAUSE_UNSEEN_SINCE_ATTACH;
    }
    return !resident->has_unexplained_growth                                   ? CAUSE_NONE
           : resident->growing_part == PART_OTHER && !is_split_known(findings) ? CAUSE_UNKNOWN
           : resident->is_live_or_free                                         ? CAUSE_LIVE_OR_FREE
           : resident->growing_part == PART_FREE ? cause_of_free_growth(findings)
                                                 : causes[resident->growing_part];
}

static double unjoined_stacks(const process_findings *findings) {
    double stacks = 0;
    bool grows = false;
    for (size_t i = 0; i < findings->sites.count; i++) {
        const site *each = &findings->sites.items[i];
        stacks += each->part == PART_STACKS ? each->live.objects : 0;
        grows |= each->part == PART_STACKS && is_growing(each);
    }
    double threads = findings->last->residence ? findings->last->residence->thread_count : NAN;
    return grows && stacks > STACKS_PER_THREAD * threads ? stacks : 0;
}

static bool hides_python_objects(const process_findings *findings) {
    const site *first = ITEM_OR_NULL(findings->sites, 0);
    return first && first->part == PART_MAPPINGS && is_growing(first) &&
           !has_python_objects(&findings->heaps) &&
           matches_pattern("python*", findings->process->command);
}

/* Memory that tenure cannot see */

static const char *linked_allocator(tenure_symbolizer *symbolizer, const tenure_module *program) {
    static const char *const entry_points[] = {"malloc",    "je_malloc", "_rjem_malloc",
                                               "tc_malloc", "mi_malloc", "runtime.mallocgc"};
    for (size_t i = 0; program && i < sizeof entry_points / sizeof *entry_points; i++) {
        if (module_defines(symbolizer, program, entry_points[i])) {
            return entry_points[i];
        }
    }
    return NULL;
}

static bool has_heap_of_its_own(const process_findings *findings) {
    bool has_one = false;
    for (size_t i = 0; i < findings->heaps.count; i++) {
        const tenure_heap_total *heap = &findings->heaps.items[i];
        has_one |= !heap->is_mapped && strcmp(heap->name, MALLOC_HEAP) != 0;
    }
    return has_one;
}

static void find_unseen_memory(process_findings *findings, tenure_symbolizer *symbolizer) {
    const double *parts = findings->resident.last.bytes;
    double anonymous = (double)findings->last->resident_bytes - parts[PART_FILES];
    if (has_heap_of_its_own(findings) || !is_split_known(findings)) {
        return;
    }
    if (parts[PART_OTHER] > fmax(MIN_UNSEEN_BYTES, UNSEEN_SHARE * anonymous)) {
        findings->unseen_bytes = parts[PART_OTHER];
    }
    if (findings->unseen_bytes > 0 ||
        findings->allocated_bytes < SUSPICIOUSLY_LITTLE_SHARE * anonymous) {
        findings->linked_allocator = linked_allocator(symbolizer, findings->program);
    }
}

void diagnose(process_findings *findings, const process_tally *tally,
              tenure_symbolizer *symbolizer) {
    add_up(findings, tally);
    count_open_questions(findings);
    conclude(findings, tally);
    double resident = (double)findings->last->resident_bytes;
    findings->is_loss_notable =
        findings->lost_bytes > (process_growth(findings) > 0 ? NOTABLE_LOST_SHARE * resident : 0);
    findings->was_fully_searched = was_fully_searched(findings);
    const tenure_process *process = findings->process;
    findings->lacks_deleted_chunks = !findings->could_be_judged && process->deleted_chunks > 0 &&
                                     tally->start_s == 0 && tally->line.span_s >= SHORTEST_SPAN_S &&
                                     process->chunk_count + process->deleted_chunks >= MIN_PICKS;
    findings->was_abridged =
        tally->line.abridged_interval > 0 || findings->last->abridged_interval > 0;
    findings->saw_shutdown = saw_shutdown(findings);
    findings->growth_cause = cause_of_growth(findings);
    findings->unjoined_stacks = unjoined_stacks(findings);
    findings->hides_python_objects = hides_python_objects(findings);
    find_unseen_memory(findings, symbolizer);
}
