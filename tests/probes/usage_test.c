/* Snapshots of time and memory, with and without a recording. */
#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <tenure_probes.h>
#include <unistd.h>

#include "probes/usage/bars.h"
#include "tests/support/recording.h"

#define OPEN_PROFILER(name, ...)                           \
    tenure_profiler_open(name, &(tenure_profiler_options){ \
                                   .struct_size = sizeof(tenure_profiler_options), __VA_ARGS__})

static char lines[1 << 16];

static void keep_line(void *context, const char *line) {
    strncat(lines, line, sizeof lines - strlen(lines) - 1);
}

static const char *report_of(tenure_profiler *profiler) {
    lines[0] = '\0';
    assert_int_equal(tenure_profiler_report(profiler, keep_line, NULL), TENURE_OK);
    return lines;
}

static tenure_usage snapshot_of(tenure_profiler *profiler) {
    tenure_usage usage = TENURE_USAGE_INIT;
    assert_int_equal(TENURE_SNAPSHOT(profiler, "now", &usage), TENURE_OK);
    return usage;
}

static double cpu_s(int whose) {
    struct rusage used;
    getrusage(whose, &used);
    return used.ru_utime.tv_sec + used.ru_stime.tv_sec +
           (used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6;
}

static double cpu_in(const double *metrics) {
    return metrics[TENURE_METRIC_USER] + metrics[TENURE_METRIC_SYSTEM];
}

static void *burn(void *unused) {
    for (double end_s = cpu_s(RUSAGE_THREAD) + 0.1; cpu_s(RUSAGE_THREAD) < end_s;) {
    }
    return unused;
}

static void on_another_thread(void *(*body)(void *), void *argument) {
    pthread_t thread;
    pthread_create(&thread, NULL, body, argument);
    pthread_join(thread, NULL);
}

static void times_agree_with_getrusage(void **state) {
    tenure_profiler *process = tenure_profiler_open("process", NULL);
    tenure_profiler *thread = OPEN_PROFILER("thread", .is_for_thread = true);
    on_another_thread(burn, NULL);
    double before_s = cpu_s(RUSAGE_SELF);
    tenure_usage usage = snapshot_of(process);
    assert_between(cpu_in(usage.values), before_s - 1e-5, cpu_s(RUSAGE_SELF) + 1e-5);
    assert_true(cpu_in(usage.changes) >= 0.099);
    assert_near(usage.values[TENURE_METRIC_CORES],
                cpu_in(usage.changes) / usage.changes[TENURE_METRIC_WALL], 0.1);
    assert_near(usage.values[TENURE_METRIC_UTILIZATION],
                100 * usage.values[TENURE_METRIC_CORES] / strtod(output_of("nproc"), NULL), 1e-9);
    assert_true(cpu_in(snapshot_of(thread).changes) < 0.09);
    tenure_profiler_close(process);
    tenure_profiler_close(thread);
}

static void *take_and_check_unknown(void *profiler) {
    tenure_usage usage = TENURE_USAGE_INIT;
    TENURE_SNAPSHOT(profiler, "elsewhere", &usage);
    lines[0] = isnan(usage.changes[TENURE_METRIC_USER]) && !isnan(usage.values[TENURE_METRIC_USER]);
    return NULL;
}

static void two_threads_times_are_not_subtracted(void **state) {
    tenure_profiler *profiler = OPEN_PROFILER("thread", .is_for_thread = true);
    on_another_thread(take_and_check_unknown, profiler);
    assert_int_equal(lines[0], 1);
    assert_int_equal(tenure_timelapse(profiler, 1), TENURE_BAD_OPTION);
    tenure_profiler_close(profiler);
}

/* It does not allocate, which would change the answer. */
static double in_status(const char *label) {
    char status[8192] = "";
    int file = open("/proc/self/status", O_RDONLY);
    assert_true(read(file, status, sizeof status - 1) > 0);
    close(file);
    return 1024 * strtod(strstr(status, label) + strlen(label) + 1, NULL);
}

static void memory_agrees_with_proc(void **state) {
    enum { SIZE = 256 << 20, TOUCHED = 64 << 20, SLACK = 12 << 20 };
    tenure_profiler *profiler = tenure_profiler_open("memory", NULL);
    void *mapped = memset(
        mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, TOUCHED);
    tenure_usage usage = snapshot_of(profiler);
    assert_true(usage.changes[TENURE_METRIC_RESIDENT] > TOUCHED - SLACK);
    double expected[] = {in_status("VmRSS"), in_status("VmSize"), in_status("VmHWM"),
                         in_status("VmData"), in_status("RssFile") + in_status("RssShmem")};
    for (size_t i = 0; i < COUNT(expected); i++) {
        assert_between(usage.values[TENURE_METRIC_RESIDENT + i] - expected[i], -3e6, 3e6);
    }
    munmap(mapped, SIZE);
    usage = snapshot_of(profiler);
    assert_between(usage.changes[TENURE_METRIC_VIRTUAL], -SIZE - SLACK, -SIZE + SLACK);
    assert_true(usage.values[TENURE_METRIC_PEAK] >
                usage.values[TENURE_METRIC_RESIDENT] + TOUCHED - SLACK);
    assert_contains(report_of(profiler), "█│\n");
    assert_contains(lines, "│█");
    tenure_profiler_close(profiler);
}

static void log_line(void *context, const tenure_usage *usage, const char *line) {
    keep_line(NULL, line);
}

static void a_scope_is_bracketed_and_logged_with_the_chosen_metrics(void **state) {
    tenure_profiler *profiler =
        OPEN_PROFILER("scopes", .metrics = TENURE_METRIC_BIT(TENURE_METRIC_PEAK), .log = log_line);
    lines[0] = '\0';
    int line = __LINE__ + 2;
    {
        TENURE_SCOPE(profiler, "parsing");
        assert_contains(lines, text("scopes: parsing begins at usage_test.c:%d: peak ", line));
        assert_lacks(lines, "ends");
    }
    assert_contains(lines, "parsing ends");
    assert_true(isnan(snapshot_of(profiler).values[TENURE_METRIC_RESIDENT]));
    assert_contains(report_of(profiler), "scopes: 3 snapshots");
    assert_lacks(lines, "resident");
    tenure_profiler_close(profiler);
}

static void post(void *taken, const tenure_usage *usage, const char *line) {
    sem_post(taken);
}

static void a_timelapse_runs_until_it_is_ended_and_the_latest_are_kept(void **state) {
    sem_t taken;
    sem_init(&taken, 0, 0);
    tenure_profiler *profiler =
        OPEN_PROFILER("lapse", .most_snapshots = 3, .log = post, .context = &taken);
    assert_int_equal(tenure_timelapse(profiler, 0.002), TENURE_OK);
    for (int i = 0; i < 5; i++) {
        sem_wait(&taken);
    }
    assert_int_equal(tenure_timelapse(profiler, 0), TENURE_OK);
    assert_true(snapshot_of(profiler).time_s >= 0.008);
    assert_contains(report_of(profiler), "lapse: 3 of ");
    assert_contains(lines, "timelapse");
    assert_int_equal(tenure_timelapse(profiler, 3600), TENURE_OK);
    assert_int_equal(tenure_profiler_close(profiler), TENURE_OK);
}

static void misuse_gives_a_status(void **state) {
    tenure_profiler *profiler = tenure_profiler_open("one", NULL);
    assert_ptr_equal(tenure_profiler_open("one", NULL), profiler);
    assert_null(tenure_profiler_open("", NULL));
    assert_int_equal(TENURE_SNAPSHOT(profiler, NULL, &(tenure_usage){0}), TENURE_BAD_OPTION);
    assert_int_equal(tenure_timelapse(profiler, NAN), TENURE_BAD_OPTION);
    assert_string_equal(report_of(profiler), "one: 0 snapshots\n");
    assert_int_equal(tenure_profiler_close(profiler), TENURE_OK);
    assert_int_equal(TENURE_SNAPSHOT(profiler, "closed", NULL), TENURE_BAD_OPTION);
    assert_int_equal(tenure_profiler_close(NULL), TENURE_BAD_OPTION);
}

static void a_recording_gets_each_checkpoint_s_and_each_titled_snapshot(void **state) {
    start_recording((tenure_options){0});
    tenure_profiler *profiler = tenure_profiler_open("named", NULL);
    tenure_usage usage = TENURE_USAGE_INIT;
    tenure_snapshot(profiler, "loaded\033[2J", "src/app.c", 7, &usage);
    tenure_rotate();
    for (int i = 0; i < 1030; i++) {
        size_t size = i == 500 ? 1UL << 34 : 1;
        void *reserved = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        TENURE_SNAPSHOT(profiler, i == 500 ? "spike" : "many", NULL);
        munmap(reserved, size);
    }
    tenure_profiler_close(profiler);
    tenure_stop();
    json_t *shown = parse_json(output_of("$TENURE usage --json recording"));
    assert_int_equal(size_of(shown, "snapshots") + number_of(shown, "dropped"), 2 + 1031);
    assert_string_equal(string_of(item_of(shown, "snapshots", 1), "title"), "checkpoint");
    assert_true(number_of(json_object_get(item_of(shown, "snapshots", 1), "changes"), "wall_s") >
                0);
    json_t *titled = item_of(shown, "snapshots", 2);
    assert_string_equal(string_of(titled, "file"), "app.c");
    assert_true(number_of(titled, "resident_bytes") == usage.values[TENURE_METRIC_RESIDENT]);
    const char *charts = output_of("$TENURE usage --metrics ' Wall, virtual,' recording");
    assert_contains(output_of("$TENURE usage --all recording"), "loaded\\x1b[2J  app.c:7");
    assert_contains(charts, " spike ");
    assert_true(count_of(charts, "\n") < 150);
    assert_contains(charts, "6 snapshots did not fit");
    assert_lacks(charts, "resident");
    assert_refused(run("$TENURE usage --metrics rss recording"), 2, "no metric 'rss'");
}

static void bars_grow_from_the_edge_or_both_ways_from_zero(void **state) {
    assert_string_equal(filled_bar(0.625, 4).text, "██▌ ");
    assert_string_equal(filled_bar(1e-9, 2).text, "▏ ");
    assert_string_equal(signed_bar(-0.5, 3).text, " ▐█│   ");
    assert_string_equal(signed_bar(1, 2).text, "  │██");
    assert_string_equal(signed_bar(NAN, 1).text, " │ ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RECORDING_TEST(times_agree_with_getrusage),
        RECORDING_TEST(two_threads_times_are_not_subtracted),
        RECORDING_TEST(memory_agrees_with_proc),
        RECORDING_TEST(a_scope_is_bracketed_and_logged_with_the_chosen_metrics),
        RECORDING_TEST(a_timelapse_runs_until_it_is_ended_and_the_latest_are_kept),
        RECORDING_TEST(misuse_gives_a_status),
        RECORDING_TEST(a_recording_gets_each_checkpoint_s_and_each_titled_snapshot),
        RECORDING_TEST(bars_grow_from_the_edge_or_both_ways_from_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
