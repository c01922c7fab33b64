/* The search through each allocator's heap. scripts/other-glibcs tries other releases. */
#include <string.h>

#include "tests/support/harness.h"

#define JEMALLOC "LD_PRELOAD=libjemalloc.so.2 "
#define BROKEN "LD_PRELOAD=$ROOT/tests/programs/broken_query.so:libjemalloc.so.2 BROKEN_QUERY="

static const char *printed;

/* Only at the exit: on a slow machine the reporting form would search the unfinished heap too. */
static json_t *record(const char *environment, const char *options, const char *variant) {
    print_message("%s %s\n", environment, variant);
    outcome result =
        run("rm -rf recording; %s $TENURE run --no-report --paths -o recording --interval 1 %s "
            "$ROOT/tests/programs/heaps %s && $TENURE report recording >&2",
            environment, options, variant);
    assert_int_equal(result.status, 0);
    printed = result.err;
    return only_process_in("--all recording");
}

static double bytes_of(json_t *process, const char *name, const char *field) {
    double sum = 0;
    for (size_t i = 0; i < size_of(process, "sites"); i++) {
        json_t *site = item_of(process, "sites", i);
        sum += strcmp(string_of(site, "site"), name) == 0 ? number_of(site, field) : 0;
    }
    return sum;
}

static void assert_all_held_is_found(json_t *process) {
    double live = bytes_of(process, "held", "live_bytes");
    assert_held(site_in(process, "held"), "global", "g_kept");
    assert_between(bytes_of(process, "held", "held_bytes"), live, live);
}

/* A stray word may hold a block or two. One misread cache would hold 1,400 bytes. */
static void assert_right(const char *environment, const char *variant) {
    json_t *process = record(environment, "", variant);
    assert_all_held_is_found(process);
    assert_between(bytes_of(process, "lost", "held_bytes"), 0, 600);
    assert_near(bytes_of(process, "lost", "lost_bytes"), 11861360, 0.03);
}

static void assert_unknown(json_t *process, const char *cause) {
    assert_string_equal(string_of(site_in(process, "held"), "reach"), "unknown");
    assert_string_equal(string_of(site_in(process, "lost"), "reach"), "unknown");
    assert_contains(printed, cause);
}

static void glibc_is_searched_however_it_is_set_up(void **state) {
    assert_right("", "");
    assert_right("", "blocked_break");
    assert_right("", "decoy");
    assert_right("GLIBC_TUNABLES=glibc.malloc.hugetlb=1", "");
    assert_right("GLIBC_TUNABLES=glibc.malloc.hugetlb=2", "");
    assert_right("GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.arena_max=1", "");
}

static void an_unknown_layout_is_refused_with_its_cause(void **state) {
    assert_unknown(record("", "", "unknown_arena"), "arenas are laid out in an unknown way");
    assert_unknown(record("", "", "unknown_cache"), "lists of free blocks are damaged, or laid");
}

static void jemalloc_is_searched_however_it_is_set_up(void **state) {
    assert_right(JEMALLOC, "");
    assert_right(JEMALLOC, "cache_off");
    assert_right(JEMALLOC "MALLOC_CONF=background_thread:true,narenas:1", "");
    assert_right(JEMALLOC "MALLOC_CONF=dirty_decay_ms:0,muzzy_decay_ms:-1", "");
    assert_all_held_is_found(record(JEMALLOC "MALLOC_CONF=san_guard_small:1", "", ""));
}

static void a_query_that_faults_or_blocks_costs_only_the_search(void **state) {
    assert_unknown(record(BROKEN "faults", "", ""), "jemalloc's queries fail");
    assert_unknown(record(BROKEN "blocks", "--search-deadline 200ms", ""), "within the deadline");
}

static void another_allocator_is_called_unknown_with_no_advice_to_search(void **state) {
    outcome result =
        run("mkfifo in out; LD_PRELOAD=$ROOT/tests/programs/layered_allocator.so "
            "$TENURE run --no-report -o recording $ROOT/tests/programs/scenarios serve "
            "busy <in >out & exec 3>in; read <out; $TENURE dump $! && $TENURE report "
            "recording && $TENURE dump --paths $!; status=$?; exec 3>&-; wait; exit $status");
    const char *cause = "is unknown: malloc comes from layered_allocator.so";
    assert_int_equal(result.status, 3);
    assert_contains(result.out, cause);
    assert_lacks(result.out, "--paths");
    assert_contains(result.err, cause);
    json_t *heap = item_of(only_process_in("recording"), "heaps", 0);
    assert_contains(string_of(heap, "search_obstacle"), "only glibc's and jemalloc's");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(glibc_is_searched_however_it_is_set_up),
        TEST(an_unknown_layout_is_refused_with_its_cause),
        TEST(jemalloc_is_searched_however_it_is_set_up),
        TEST(a_query_that_faults_or_blocks_costs_only_the_search),
        TEST(another_allocator_is_called_unknown_with_no_advice_to_search),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
