/* Tools, language runtimes and other allocators keep their output and status, and yield samples. */
#include "tests/real/both_forms.h"

static void bash_runs_subshells_pipes_and_traps(void **state) {
    check_both_forms(
        "$RECORD bash -c 'trap \"echo trapped\" USR1; declare -A rows\n"
        "for i in {1..20000}; do rows[$i]=row$i; done; kill -USR1 $$\n"
        "echo $(printf \"%s\\n\" ${rows[@]} | sort | cksum); cat <(echo child); exit 3'",
        3, (yield){"bash", 1, 1e6});
}

static void git_commits_packs_and_clones(void **state) {
    check_both_forms(
        "export GIT_CONFIG_GLOBAL=/dev/null GIT_{AUTHOR,COMMITTER}_{NAME=a,EMAIL=a@b,DATE='@1 "
        "+0000'}\n"
        "rm -rf first second; mkdir first; cd first; seq 200000 | split -l 1000\n"
        "$RECORD sh -ec 'git init -q; git add .; git commit -qm first; git gc -q; git fsck\n"
        "git clone -q --no-local . ../second; git -C ../second log --stat; git grep -q absent'",
        1, (yield){"git", 4, 500e3});
}

static void gcc_builds_the_same_program(void **state) {
    output_of(
        "echo '#include <map>\nint main() { return std::map<int, int>{{1, 2}}[0]; }' >map.cc");
    check_both_forms("$RECORD g++ -O2 map.cc && ./a.out && cksum a.out", 0,
                     (yield){"cc1plus", 1, 10e6});
}

static void perl_runs_threads_and_forks(void **state) {
    check_both_forms("$RECORD perl -Mthreads -E 'sub fill { $rows{$_} = q(x) x 100 for 1..50000; "
                     "scalar keys %rows } say threads->create(\\&fill)->join; "
                     "fork and wait; say fill; exit 3'",
                     3, (yield){"perl", 2, 5e6});
}

static void python_runs_pools_of_processes(void **state) {
    check_both_forms("$RECORD /usr/bin/python3 -B " PROGRAMS "pool.py", 3,
                     (yield){"python3", 4, 2e6});
}

static void node_runs_a_worker_and_a_child(void **state) {
    check_both_forms("$RECORD node " PROGRAMS "workers.cjs", 3, (yield){"node", 1, 20e6});
}

static void java_collects_and_survives_its_own_faults(void **state) {
    output_of("javac -d . " PROGRAMS "Workers.java");
    check_both_forms("$RECORD java -Xmx128m -XX:-UsePerfData -cp . Workers", 3,
                     (yield){"java", 1, 20e6});
}

/* Both of the programs below keep 20 MB. */
static void check_keeper(const char *command) {
    json_t *report = check_both_forms(command, 3, (yield){"workers", 1, 10e6});
    assert_near(number_of(process_in(report, 0), "live_bytes"), 20e6, 0.4);
}

static void rust_runs_threads_and_unwinds(void **state) {
    output_of("/usr/bin/rustc -g " PROGRAMS "workers.rs");
    check_keeper("$RECORD ./workers");
}

/* A library that cannot be preloaded makes the loader complain, which fails the test. */
static void check_allocator(const char *library) {
    output_of("g++ -c " PROGRAMS "workers.cc && g++ workers.o -o workers");
    check_keeper(text("LD_PRELOAD=%s $RECORD ./workers", library));
    output_of("g++ workers.o -o workers -Wl,--no-as-needed -l:%s", library);
    check_keeper("$RECORD ./workers");
}

static void programs_run_on_jemalloc(void **state) {
    check_allocator("libjemalloc.so.2");
}

static void programs_run_on_tcmalloc(void **state) {
    check_allocator("libtcmalloc_minimal.so.4");
}

static void programs_run_on_mimalloc(void **state) {
    check_allocator("libmimalloc.so");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(bash_runs_subshells_pipes_and_traps),
        TEST(git_commits_packs_and_clones),
        TEST(gcc_builds_the_same_program),
        TEST(perl_runs_threads_and_forks),
        TEST(python_runs_pools_of_processes),
        TEST(node_runs_a_worker_and_a_child),
        TEST(java_collects_and_survives_its_own_faults),
        TEST(rust_runs_threads_and_unwinds),
        TEST(programs_run_on_jemalloc),
        TEST(programs_run_on_tcmalloc),
        TEST(programs_run_on_mimalloc),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
