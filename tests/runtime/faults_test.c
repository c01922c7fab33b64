/* The system fails, and the host runs on. */
#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <tenure_probes.h>
#include <tenure_reader.h>
#include <unistd.h>

#include "base/chance.h"
#include "format/layout.h"
#include "platform/os.h"
#include "tests/support/recording.h"

enum { OBJECTS = 300, SIZE = 100, ROTATIONS = 3 };

static struct {
    long calls, first_to_fail;
    bool is_in_force, is_for_good, was_disk_full;
} plan;

static long fail_as_planned(long number) {
    const long cannot_fail[] = {SYS_getpid,  SYS_gettid,         SYS_getuid,
                                SYS_geteuid, SYS_rt_sigprocmask, SYS_futex,
                                SYS_close,   SYS_munmap,         SYS_exit_group};
    for (size_t i = 0; i < COUNT(cannot_fail); i++) {
        if (number == cannot_fail[i]) {
            return 0;
        }
    }
    long call = plan.calls++;
    bool fails = call == plan.first_to_fail || (plan.is_for_good && call > plan.first_to_fail);
    plan.was_disk_full |= fails && number == SYS_pwrite64;
    return !fails ? 0 : number == SYS_mmap ? -ENOMEM : number == SYS_pwrite64 ? -ENOSPC : -EIO;
}

/* The linker's --wrap sends each of the recorder's system calls here. */
long __real_arch_system_call(long number, const long arguments[6]);

static void (*before_each_call)(void);

long __wrap_arch_system_call(long number, const long arguments[6]) {
    void (*observe)(void) = before_each_call;
    if (observe) {
        before_each_call = NULL; /* its own calls come here too */
        observe();
        before_each_call = observe;
    }
    long error = plan.is_in_force ? fail_as_planned(number) : 0;
    return error ? error : __real_arch_system_call(number, arguments);
}

static int open_descriptors(void) {
    int count = 0;
    DIR *folder = opendir("/proc/self/fd");
    while (readdir(folder)) {
        count++;
    }
    closedir(folder);
    return count;
}

typedef struct last_chunk {
    bool is_whole; /* as are all others */
    tenure_chunk_info info;
} last_chunk;

static last_chunk read_every_chunk(const char *folder) {
    tenure_reader *reader = tenure_reader_open(folder);
    last_chunk last = {0};
    const tenure_process *process = NULL;
    for (size_t i = 0; (process = tenure_reader_process(reader, i)); i++) {
        for (size_t j = 0; j < process->chunk_count; j++) {
            last.info = *tenure_process_chunk(process, j);
            tenure_chunk_close(tenure_chunk_open(reader, tenure_process_chunk(process, j)));
        }
    }
    last.is_whole = !tenure_reader_problem(reader, 0);
    tenure_reader_close(reader);
    return last;
}

static void use_every_part(tenure_heap *heap, tenure_profiler *profiler, int round) {
    for (size_t i = 0; i < OBJECTS / ROTATIONS; i++) {
        allocate_by_route(heap, object_number(round * OBJECTS + i), SIZE, i, 8);
    }
    tenure_record_wait(heap, "latch", NS_PER_S, NULL);
    TENURE_SNAPSHOT(profiler, "round", NULL);
}

enum { HELD_UP, NEVER_FAILED, WRONG };

static int run_with_faults(const char *folder) {
    int descriptors = open_descriptors();
    tenure_options options = TENURE_OPTIONS_INIT;
    options.directory = folder;
    options.list = "interval=1,rotate=1h,background=never,locks,max-disk=48k";
    plan.is_in_force = true;
    errno = EDOM;
    bool has_started = tenure_start(&options) == TENURE_OK;
    tenure_heap *heap = tenure_heap_open("pool", NULL);
    tenure_profiler *profiler = tenure_profiler_open("usage", NULL);
    uint64_t failed = 0;
    for (int round = 0; round < ROTATIONS; round++) {
        use_every_part(heap, profiler, round);
        failed += tenure_rotate() != TENURE_OK;
    }
    plan.is_in_force = false;
    if (errno != EDOM || open_descriptors() != descriptors) {
        return WRONG;
    }
    if (!has_started) {
        return tenure_start(&options) == TENURE_OK && tenure_stop() == TENURE_OK ? HELD_UP : WRONG;
    }
    bool has_resumed = tenure_stop() == TENURE_OK;
    last_chunk last = read_every_chunk(folder);
    /* A chunk that is written at the second try lacks the long waits, and counts too. */
    bool is_counted = last.info.failed_chunks - failed <= plan.was_disk_full &&
                      last.info.live_bytes / SIZE + last.info.dropped_samples == OBJECTS;
    return !has_resumed || !last.is_whole || !is_counted ? WRONG
           : plan.calls > plan.first_to_fail             ? HELD_UP
                                                         : NEVER_FAILED;
}

static int status_of(pid_t child) {
    int status = 0;
    waitpid(child, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static pid_t fork_without_handlers_of_cmocka(void) {
    pid_t child = fork();
    for (int number = 1; child == 0 && number < SIGRTMIN; number++) {
        signal(number, SIG_DFL);
    }
    return child;
}

static void fail_every_call(bool is_for_good) {
    int status = HELD_UP;
    for (plan.is_for_good = is_for_good, plan.first_to_fail = 0; status == HELD_UP;
         plan.first_to_fail++) {
        const char *folder = text("recording-%ld", plan.first_to_fail);
        pid_t child = fork_without_handlers_of_cmocka();
        if (child == 0) {
            _exit(run_with_faults(folder));
        }
        status = status_of(child);
    }
    if (status != NEVER_FAILED) {
        fail_msg("call %ld gave %d", plan.first_to_fail - 1, status);
    }
    assert_true(plan.first_to_fail > 100);
}

static void each_call_fails_once(void **state) {
    fail_every_call(false);
}

static void each_call_fails_for_good(void **state) {
    fail_every_call(true);
}

static void rotate_until_killed(int ready) {
    tenure_heap *heap = start_recording((tenure_options){.interval = 1, .max_disk = 8 << 20});
    for (size_t i = 0; i < 2000; i++) { /* more than one buffer of the writer's */
        tenure_alloc(heap, object_number(i), SIZE);
    }
    close(ready);
    for (;;) {
        tenure_rotate();
    }
}

static void after_each_of_a_thousand_kills_every_visible_chunk_is_whole(void **state) {
    uint64_t random = 1;
    int with_chunks = 0;
    for (int i = 0; i < 1000; i++) {
        int ends[2];
        assert_int_equal(pipe(ends), 0);
        pid_t child = fork_without_handlers_of_cmocka();
        if (child == 0) {
            rotate_until_killed(ends[1]);
        }
        close(ends[1]);
        assert_int_equal(read(ends[0], &(char){0}, 1), 0);
        close(ends[0]);
        usleep(random_next(&random) % 4000);
        kill(child, SIGKILL);
        assert_int_equal(status_of(child), 128 + SIGKILL);
        if (i % 10 == 9) { /* fewer than the cap would delete */
            last_chunk last = read_every_chunk("recording");
            assert_true(last.is_whole || !last.info.path);
            with_chunks += last.info.live_samples == 2000;
            output_of("rm -r recording");
        }
    }
    assert_true(with_chunks > 0);
}

static void a_deleted_folder_is_made_again(void **state) {
    tenure_alloc(start_recording((tenure_options){.interval = 1}), object_number(0), SIZE);
    tenure_rotate();
    output_of("rm -r recording");
    assert_int_equal(number_of(process_now(), "live_bytes"), SIZE);
}

static int moments_with_ledger, moments_without;

static void look_for_ledger(void) {
    char folder[OS_PATH_MAX];
    find_mapped_ledger("/proc/self/maps", folder);
    *(folder[0] ? &moments_with_ledger : &moments_without) += 1;
}

/* Without it, `tenure dump` takes the process for one that is not recorded. */
static void the_ledger_stays_mapped_while_the_folder_is_made_again(void **state) {
    start_recording((tenure_options){.background = TENURE_BACKGROUND_NEVER});
    output_of("rm -r recording");
    before_each_call = look_for_ledger;
    tenure_status status = tenure_rotate();
    before_each_call = NULL;
    assert_int_equal(status, TENURE_OK);
    assert_true(moments_with_ledger > 0);
    assert_int_equal(moments_without, 0);
    assert_lacks(output_of("grep -F .tenure- /proc/%d/maps", getpid()), "(deleted)");
}

static void a_really_full_disk_costs_counted_chunks(void **state) {
    if (run("unshare -Urm mount -t tmpfs none .").status != 0) {
        skip();
    }
    const char *printed = output_of(
        "mkdir disk; mkfifo in; unshare -Urm bash -c 'mount -t tmpfs -o size=1m none disk && "
        "{ $TENURE run --no-report --background always --rotate 1h -o disk cat < in & } && exec 3> "
        "in && "
        "until $TENURE dump $!; do sleep 0.05; done; cat /dev/zero > disk/ballast; ! $TENURE dump "
        "$! && rm disk/ballast && "
        "exec 3>&- && wait $! && $TENURE report disk'");
    assert_contains(printed, "and exited");
    assert_contains(printed, "1 chunk could not be written");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RECORDING_TEST(each_call_fails_once),
        RECORDING_TEST(each_call_fails_for_good),
        RECORDING_TEST(after_each_of_a_thousand_kills_every_visible_chunk_is_whole),
        RECORDING_TEST(a_deleted_folder_is_made_again),
        RECORDING_TEST(the_ledger_stays_mapped_while_the_folder_is_made_again),
        RECORDING_TEST(a_really_full_disk_costs_counted_chunks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
