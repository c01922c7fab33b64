/* The report and the lock waits as Prometheus's series. The processes of one command are summed,
 * those that run apart from those that have ended, so that no label comes and goes with a pid.
 * Such sums fall when a process leaves them, which is why none is a counter. */
#include <math.h>

#include "cli/export/formats.h"
#include "cli/export/series.h"
#include "cli/locks/lock_report.h"
#include "cli/report/report.h"
#include "cli/terminal/status.h"
#include "cli/view/nothing.h"
#include "platform/os.h"

enum { MAX_PROGRAMS = 10, MAX_SITES = 50, MAX_LOCK_SITES = 20 };

#define OTHER "other"
#define TABLE_OF(list) \
    ((series_table){.gauges = (list), .gauge_count = sizeof(list) / sizeof *(list)})

/* clang-format off */
static const gauge recording_gauges[] = {
    {"tenure_export_timestamp_seconds", .help = "When this file was written."},
    {"tenure_unreadable_chunks", .help = "Chunks and files that could not be read."}};

enum { PROCESSES, AGE, DROPPED_SAMPLES, DROPPED_WAITS, FAILED_CHUNKS, FIRST_PART };

static const gauge program_gauges[] = {
    [PROCESSES] = {"tenure_processes", .help = "Recorded processes."},
    [AGE] = {"tenure_checkpoint_age_seconds", .merge = GAUGE_LEAST,
             .help = "Age of the newest checkpoint, when this file was written."},
    [DROPPED_SAMPLES] = {"tenure_dropped_samples", .help = "Samples that could not be recorded."},
    [DROPPED_WAITS] = {"tenure_dropped_lock_waits", .help = "Waits for locks that have no site."},
    [FAILED_CHUNKS] = {"tenure_failed_checkpoints", .help = "Checkpoints that could not be written."},
    [FIRST_PART] = {"tenure_resident_bytes", .help = "Resident memory, by what it is used for.",
                    .label = "part", .cases = resident_part_names, .case_count = RESIDENT_PARTS}};

enum { LIVE, GROWTH, RISEN, FIRST_VERDICT };

static const gauge site_gauges[] = {
    [LIVE] = {"tenure_site_live_bytes", .help = "Estimated live bytes of an allocation site."},
    [GROWTH] = {"tenure_site_growth_bytes_per_second",
                .help = "Growth of a site where it is judged to be growing, and else 0."},
    [RISEN] = {"tenure_site_risen_bytes",
                .help = "Rise of a site where that matters but cannot be judged yet, and else 0."},
    [FIRST_VERDICT] = {"tenure_site_verdicts",
                .help = "How many of the report's sites of this name have that verdict.",
                .label = "verdict", .cases = verdict_names, .case_count = VERDICT_KINDS}};

static const gauge lock_gauges[] = {
    {"tenure_lock_wait_seconds", .help = "Time that a site has waited for locks, in all threads."},
    {"tenure_lock_waits", .help = "Times that a site has waited for locks."}};
/* clang-format on */

typedef struct fleet_series {
    double now_unix_s;
    const char *recording_label; /* keeps apart the files of one host */
    series_table recording, programs, sites, locks;
} fleet_series;

static bool is_running(const tenure_process *process) {
    return process->end == TENURE_END_RUNNING;
}

static const char *program_labels(fleet_series *all, const tenure_process *process,
                                  const char *command) {
    const char *labels = with_label(&all->programs, all->recording_label, "command", command);
    return with_label(&all->programs, labels, "state", is_running(process) ? "running" : "ended");
}

/* Once the programs are bounded. */
static const char *labels_of(fleet_series *all, const tenure_process *process) {
    const char *own_labels = program_labels(all, process, process->command);
    return has_row(&all->programs, own_labels) ? own_labels : program_labels(all, process, OTHER);
}

static void add_program(fleet_series *all, const process_findings *findings) {
    const tenure_process *process = findings->process;
    const tenure_chunk_info *last = findings->last;
    double age_s = all->now_unix_s - (double)process->start_unix_ns / 1e9 - last->time_s;
    series_row row = {program_labels(all, process, process->command),
                      program_labels(all, process, OTHER),
                      is_running(process),
                      {findings->growth_rate, recorded_bytes(last)},
                      {[PROCESSES] = 1,
                       [AGE] = round(fmax(0, age_s) * 1e3) / 1e3,
                       [DROPPED_SAMPLES] = (double)last->dropped_samples,
                       [DROPPED_WAITS] = last->locks ? (double)last->locks->dropped_waits : NAN,
                       [FAILED_CHUNKS] = (double)last->failed_chunks}};
    for (resident_part part = 0; part < RESIDENT_PARTS; part++) {
        row.values[FIRST_PART + part] = round(findings->resident.last.bytes[part]);
    }
    add_row(&all->programs, &row);
}

static const char *site_labels(series_table *table, const char *program, const char *name,
                               const char *heap, const char *type) {
    const char *labels = with_label(table, program, "site", name);
    return with_label(table, with_label(table, labels, "heap", heap), "type", type);
}

static void add_sites(fleet_series *all, const process_findings *findings) {
    series_table *table = &all->sites;
    const char *program = labels_of(all, findings->process);
    /* A nested heap's bytes are its parent's too, and must not be in one sum twice. */
    const char *overflows[] = {site_labels(table, program, OTHER, OTHER, NULL),
                               site_labels(table, program, OTHER, OTHER " nested", NULL)};
    for (size_t i = 0; i < findings->sites.count; i++) {
        const site *each = &findings->sites.items[i];
        const tenure_trace *trace = each->position.trace;
        double growth = growth_of(each->verdict);
        series_row row = {site_labels(table, program, site_name(each), trace->heap, trace->type),
                          overflows[each->is_nested],
                          is_running(findings->process),
                          {growth, each->live.bytes},
                          {[LIVE] = round(each->live.bytes),
                           [GROWTH] = round(growth * 1e3) / 1e3,
                           [RISEN] = has_risen(findings, each) ? round(each->verdict.rise) : 0}};
        row.values[FIRST_VERDICT + each->verdict.kind] = 1;
        add_row(table, &row);
    }
}

static void add_wait(fleet_series *all, const tenure_process *process, const wait_site *waited) {
    series_table *table = &all->locks;
    const char *program = labels_of(all, process);
    const char *named = with_label(table, program, "site", position_function(waited->position));
    add_row(table, &(series_row){
                       with_label(table, named, "type", waited->kind),
                       with_label(table, with_label(table, program, "site", OTHER), "type", NULL),
                       is_running(process),
                       {waited->wait_s},
                       {waited->wait_s, (double)waited->waits}});
}

static void add_waits(fleet_series *all, view *source) {
    lock_report locks = lock_report_open(source);
    for (size_t i = 0; i < locks.processes.count; i++) {
        const wait_findings *findings = &locks.processes.items[i];
        for (size_t j = 0; j < findings->sites.count; j++) {
            add_wait(all, findings->last->process, &findings->sites.items[j]);
        }
    }
    lock_report_close(&locks);
}

static void add_recording(fleet_series *all, const view *source) {
    size_t problems = count_problems(source);
    add_row(&all->recording, &(series_row){all->recording_label,
                                           .values = {floor(all->now_unix_s), (double)problems}});
}

static void write_series(const report *subject, FILE *out) {
    fleet_series all = {.now_unix_s = (double)os_wall_ns() / 1e9,
                        .recording = TABLE_OF(recording_gauges),
                        .programs = TABLE_OF(program_gauges),
                        .sites = TABLE_OF(site_gauges),
                        .locks = TABLE_OF(lock_gauges)};
    char *path = realpath(subject->source->path, NULL);
    all.recording_label =
        with_label(&all.recording, NULL, "recording", path ? path : subject->source->path);
    free(path);

    for (size_t i = 0; i < subject->processes.count; i++) {
        if (subject->processes.items[i].process->is_tenure) { /* a JVM's sites have no bytes */
            add_program(&all, &subject->processes.items[i]);
        }
    }
    bound_rows(&all.programs, MAX_PROGRAMS);
    for (size_t i = 0; i < subject->processes.count; i++) {
        if (subject->processes.items[i].process->is_tenure) {
            add_sites(&all, &subject->processes.items[i]);
        }
    }
    bound_rows(&all.sites, MAX_SITES);
    add_waits(&all, subject->source);
    bound_rows(&all.locks, MAX_LOCK_SITES);
    add_recording(&all, subject->source);

    series_table *tables[] = {&all.recording, &all.programs, &all.sites, &all.locks};
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
        put_series(tables[i], out);
        series_table_free(tables[i]);
    }
}

int export_prometheus(export_job *job) {
    report subject;
    report_open(&subject, job->source, &(report_options){0});
    int status = STATUS_OK;
    if (report_has_content(&subject)) {
        write_series(&subject, job->out);
        job->warnings = subject.warnings;
        subject.warnings = (warning_list){0};
    } else {
        status = complain_of_nothing(job->source, BY_LIVE);
    }
    report_close(&subject);
    return status;
}
