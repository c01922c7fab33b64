#include "cli/report/warnings.h"

#include "analysis/generated_code.h"
#include "cli/view/jvm.h"
#include "platform/escape_cause.h"

static void warn_of_losses(warning_list *warnings, const process_findings *findings) {
    const tenure_process *process = findings->process;
    warn_of_dropped_samples(warnings, findings->last);
    warn_of_count(warnings, process, findings->last->dropped_stacks, "stack",
                  "did not fit in memory, and became [no stack]; raise --max-memory");
    warn_of_count(warnings, process, findings->last->failed_chunks, "chunk",
                  "could not be written; is the disk full?");
    const tenure_residence *residence = findings->last->residence;
    if (residence && isnan(residence->mapping_bytes) && findings->last->mapped_bytes > 0) {
        add_warning(warnings,
                    format_string("%s could not count resident pages, so its mappings and "
                                  "thread stacks count in full, touched or not",
                                  process->command));
    }
    if (findings->lacks_deleted_chunks) {
        add_warning(warnings, format_string("%s has too few chunks left for a verdict: raise "
                                            "--max-disk, or make room on the disk",
                                            process->command));
    }
    if (!process->can_unwind) {
        add_warning(warnings,
                    format_string("%s ran without libunwind, so its stacks have one frame: "
                                  "install libunwind8",
                                  process->command));
    }
}

/* A shutdown may have emptied the heap, and the report then shows its sites as they were before. */
static bool has_memory_to_show(const process_findings *findings, const tenure_heap_total *heap) {
    bool has_some = heap->live_bytes > 0;
    for (size_t i = 0; i < findings->sites.count; i++) {
        const site *each = &findings->sites.items[i];
        has_some |=
            each->was_emptied_by_shutdown && strcmp(each->position.trace->heap, heap->name) == 0;
    }
    return has_some;
}

static void warn_of_searches(warning_list *warnings, const process_findings *findings) {
    for (size_t i = 0; i < findings->heaps.count; i++) {
        const char *heap = findings->heaps.items[i].name;
        heap_reach search = findings->searches[i];
        if (!search.used && search.latest &&
            has_memory_to_show(findings, &findings->heaps.items[i])) {
            add_warning(warnings, format_string("%s: who holds the heap %s is unknown%s: %s",
                                                findings->process->command, heap,
                                                findings->heaps.items[i].search_obstacle
                                                    ? ""
                                                    : ", since the search for paths failed",
                                                search.latest->problem));
        } else if (search.used && search.used->is_unasked && search.latest->is_at_end &&
                   search.latest->problem) {
            add_warning(warnings,
                        format_string("%s: the search of the heap %s at the exit failed: %s",
                                      findings->process->command, heap, search.latest->problem));
        } else if (search.used && search.used->misses_memory &&
                   !findings->heaps.items[i].is_collected) {
            add_warning(warnings,
                        format_string("%s keeps memory from its children (MADV_DONTFORK or "
                                      "MADV_WIPEONFORK), so nothing can be called lost",
                                      findings->process->command));
        }
    }
}

static void warn_of_unseen_memory(warning_list *warnings, const process_findings *findings) {
    const tenure_process *process = findings->process;
    if (findings->linked_allocator) {
        add_warning(
            warnings,
            format_string("%s has an allocator linked into it (it defines %s), which a preloaded "
                          "library cannot see: link the allocator as a shared library, or call "
                          "tenure.h from it",
                          process->command, findings->linked_allocator));
    } else if (findings->unseen_bytes > 0) {
        add_warning(warnings,
                    format_string(
                        "%s (pid %d): %s of its memory did not come from malloc or mmap; it may be "
                        "static data, mapped by raw system calls, or inherited at a fork",
                        process->command, process->pid, bytes_phrase(findings->unseen_bytes).text));
    }
}

static void warn_of_missed_frees(warning_list *warnings, const process_findings *findings) {
    if (findings->impossible.largest) {
        add_warning(warnings,
                    format_string("%s (pid %d) frees memory where tenure cannot see it: the blocks "
                                  "of %s%s cannot all be live, since they do not fit at their "
                                  "addresses. Look for a call of the allocator by a private name, "
                                  "or a heap that is destroyed whole",
                                  findings->process->command, findings->process->pid,
                                  site_name(findings->impossible.largest),
                                  findings->impossible.count > 1 ? " and other sites" : ""));
    }
}

static bool needs_names(const report *subject, const process_findings *findings, const site *each) {
    return is_growing(each) || has_risen(findings, each) ||
           each->peak_bytes >= subject->highest_peak / 20;
}

static void warn_of_jvm(warning_list *warnings, const view *source,
                        const process_findings *findings) {
    if (source->options->wants_json) { /* the text has it in its heading */
        add_warning(warnings, copy_string(jvm_caveat(BY_LIVE)));
    }
    const site *first = ITEM_OR_NULL(findings->sites, 0);
    if (first && first->position.trace->depth == 0) {
        add_warning(warnings,
                    format_string("%s has samples without stacks: record with settings=profile",
                                  findings->process->command));
    }
}

static void warn_of_escapes(warning_list *warnings, const report *subject) {
    enum { MAX_NAMED = 5 };
    size_t count = subject->escaped.count;
    size_t named = subject->source->options->lists_all || count < MAX_NAMED ? count : MAX_NAMED;
    for (size_t i = 0; i < named; i++) {
        const tenure_escape *each = subject->escaped.items[i];
        add_warning(warnings, format_string("%s was not recorded: it %s", each->program,
                                            escape_clause(each->cause)));
    }
    if (named < count) {
        add_warning(warnings, format_string("in all, %zu programs were not recorded; --all names "
                                            "them",
                                            count));
    }
}

warning_list warnings_of_recording(const report *subject) {
    view *source = subject->source;
    warning_list warnings = warnings_of(source, NULL);
    warn_of_escapes(&warnings, subject);
    if (subject->obstacle) {
        add_warning(&warnings, format_string("chunks may be missing: %s", subject->obstacle));
    }
    const tenure_process *process = NULL;
    for (size_t i = 0; (process = tenure_reader_process(source->reader, i)); i++) {
        char *unread = process->is_tenure                             ? NULL
                       : select_latest_dump(process, &(selection){0}) ? jvm_unread(process)
                                                                      : jvm_lack(process, BY_LIVE);
        if (unread) {
            add_warning(&warnings, unread);
        }
    }
    if (subject->deleted.unjudged > 0) {
        add_warning(&warnings,
                    format_string("the disk cap deleted %s process%s that may have grown or lost "
                                  "memory: raise --max-disk",
                                  count_phrase((double)subject->deleted.unjudged).text,
                                  subject->deleted.unjudged == 1 ? "" : "es"));
    }
    return warnings;
}

void warn_of_process(warning_list *warnings, const view *source, const process_findings *findings) {
    if (!findings->process->is_tenure) {
        warn_of_jvm(warnings, source, findings);
        return;
    }
    warn_of_losses(warnings, findings);
    warn_of_searches(warnings, findings);
    warn_of_unseen_memory(warnings, findings);
    warn_of_missed_frees(warnings, findings);
}

static const char *remedy_for(missing_names missing, jit_runtime runtime) {
    static const char *const remedies[] = {
        [JIT_UNKNOWN] = "if its runtime can write a perf map (/tmp/perf-PID.map), turn that on",
        [JIT_NODE] = "run node with --perf-basic-prof --interpreted-frames-native-stack",
        [JIT_JVM] = "run java with -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit "
                    "-XX:+PreserveFramePointer, and with -Xcomp -XX:-Inline to see every method",
        [JIT_DOTNET] = "set DOTNET_PerfMapEnabled=1 and DOTNET_ReadyToRun=0",
    };
    return missing == NAMES_INTERPRETED && runtime == JIT_JVM
               ? "a perf map cannot name interpreted methods, so add -Xcomp -XX:-Inline"
               : remedies[runtime];
}

static void warn_of_generated_code(warning_list *warnings, const process_findings *findings,
                                   const site *each) {
    const tenure_process *process = findings->process;
    const char *problem = findings->last->perf_map_problem;
    jit_runtime runtime = runtime_of(each->position.trace, findings->program);
    add_warning(warnings,
                problem ? format_string("%s has generated code without names, since "
                                        "/tmp/perf-%d.map %s",
                                        process->command, process->pid, problem)
                        : format_string("%s has generated code without names: %s", process->command,
                                        remedy_for(each->missing_names, runtime)));
}

/* Only for the sites that matter, or every report would ask for libc's symbols. */
void warn_of_symbols(warning_list *warnings, const report *subject,
                     const process_findings *findings) {
    for (size_t i = 0; i < findings->sites.count; i++) {
        const site *each = &findings->sites.items[i];
        if (needs_names(subject, findings, each)) {
            warn_of_missing_line(warnings, subject->source, each->position);
            if (each->missing_names != NAMES_COMPLETE) {
                warn_of_generated_code(warnings, findings, each);
            }
        }
    }
}
