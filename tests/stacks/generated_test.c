/* Generated code gets its names from the perf map. This process plays the runtime. */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "decoder/generated_name.h"
#include "platform/perf_map.h"
#include "sampler/state.h"
#include "tests/support/recording.h"

/* It calls its argument, in a frame with a frame pointer. */
#ifdef __aarch64__
static const uint32_t caller_code[] = {0xa9bf7bfd, 0x910003fd, 0xd63f0000, 0xa8c17bfd, 0xd65f03c0};
#else
static const uint8_t caller_code[] = {0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3};
#endif

enum { CODE_SIZE = 4096, ENTRY = 64 };

static char *code;
static tenure_heap *heap;
static size_t objects;
static perf_map_path map;

#define ALLOCATOR(name)                                    \
    SITE void name(void) {                                 \
        tenure_alloc(heap, object_number(objects++), 100); \
        NO_TAIL_CALL();                                    \
    }

ALLOCATOR(early)
ALLOCATOR(late)
ALLOCATOR(last)

static void call_through_code(void (*function)(void)) {
    ((void (*)(void (*)(void)))(code + ENTRY))(function);
}

static int begin(void **state) {
    enter_scratch_folder(state);
    code = mmap(NULL, CODE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS,
                -1, 0);
    memcpy(code + ENTRY, caller_code, sizeof caller_code);
    __builtin___clear_cache(code, code + CODE_SIZE);
    map = perf_map_own_path();
    unlink(map.text);
    heap = start_recording((tenure_options){0});
    return 0;
}

static int end(void **state) {
    unlink(map.text);
    munmap(code, CODE_SIZE);
    return stop_and_leave(state);
}

static void add_line(const char *address, const char *name) {
    FILE *file = fopen(map.text, "a");
    fprintf(file, "%lx %x %s\n", (uintptr_t)address, ENTRY, name);
    fclose(file);
}

static void name_code(const char *name) {
    add_line(code + ENTRY, name);
}

static const char *caller_of(json_t *process, const char *site) {
    return string_of(item_of(site_in(process, site), "stack", 1), "function");
}

static void a_name_is_kept_in_the_chunk_with_its_file_and_line(void **state) {
    name_code("gone before the sample");
    name_code("JS:*handle /srv/app.js:12:9");
    output_of("printf 'nonsense\\n%p ffffffffffffffff wraps\\n%p 40 unfinished' >>%s", (void *)code,
              (void *)(code + ENTRY), map.text);
    call_through_code(early);
    process_now();
    unlink(map.text);
    json_t *frame = item_of(site_in(process_now(), "early"), "stack", 1);
    assert_string_equal(string_of(frame, "function"), "handle");
    assert_string_equal(string_of(frame, "file"), "app.js");
    assert_int_equal(number_of(frame, "line"), 12);
    assert_lacks(output_of("$TENURE report recording"), "generated code");
    call_through_code(late);
    assert_string_equal(caller_of(process_now(), "late"), "[generated code]");
}

static void a_reused_address_has_the_name_that_it_had_at_each_sample(void **state) {
    name_code("first");
    call_through_code(early);
    name_code("second");
    call_through_code(late);
    name_code("third");
    json_t *process = process_now();
    assert_string_equal(caller_of(process, "early"), "first");
    assert_string_equal(caller_of(process, "late"), "second");
    call_through_code(last);
    process = process_now();
    assert_string_equal(caller_of(process, "late"), "second");
    assert_string_equal(caller_of(process, "last"), "third");
}

static void a_growing_map_adds_few_stacks_and_doubt_is_shown(void **state) {
    name_code("first");
    for (int i = 0; i < 100; i++) {
        add_line(code + 2 * (size_t)ENTRY, "elsewhere");
        call_through_code(early);
    }
    assert_string_equal(caller_of(process_now(), "early"), "first");
    assert_between(HASH_COUNT(sampler.stacks.stacks), 1, 4);
    name_code("second");
    call_through_code(late);
    process_now();
    call_through_code(last);
    json_t *process = process_now();
    assert_string_equal(caller_of(process, "late"), "first or second");
    assert_string_equal(caller_of(process, "last"), "second");
}

static void a_map_that_comes_later_names_earlier_chunks_too(void **state) {
    call_through_code(early);
    assert_string_equal(caller_of(process_now(), "early"), "[generated code]");
    assert_contains(output_of("$TENURE report recording"), "can write a perf map");
    name_code("void app.Cache.put(int)");
    assert_string_equal(caller_of(process_now(), "early"), "app.Cache.put");
}

static void a_later_map_does_not_name_code_that_has_been_replaced(void **state) {
    call_through_code(early);
    memset(code + ENTRY, 0, sizeof caller_code);
    name_code("successor");
    assert_string_equal(caller_of(process_now(), "early"), "[generated code]");
}

/* As a JVM's is, at each request. */
static void a_map_that_is_written_anew_leaves_both_names(void **state) {
    name_code("stale");
    call_through_code(early);
    assert_string_equal(caller_of(process_now(), "early"), "stale");
    unlink(map.text);
    name_code("compiled since");
    assert_string_equal(caller_of(process_now(), "early"), "stale or compiled since");
    call_through_code(late);
    assert_string_equal(caller_of(process_now(), "late"), "compiled since");
}

static void assert_refused_after(const char *change, const char *problem) {
    unlink(map.text);
    name_code("untrusted");
    output_of("map=%s; %s", map.text, change);
    call_through_code(early);
    assert_string_equal(caller_of(process_now(), "early"), "[generated code]");
    assert_contains(output_of("$TENURE report recording"), text("%s %s", map.text, problem));
}

static void only_a_regular_file_of_this_user_and_process_is_read(void **state) {
    assert_refused_after("mv $map moved; ln -s $PWD/moved $map", "is not a regular file");
    assert_refused_after("rm $map; mkfifo $map", "is not a regular file");
    assert_refused_after("truncate -s 65M $map", "is larger than 64 MiB");
    assert_refused_after("touch -d '1 hour ago' $map", "was left by an earlier process");
    if (geteuid() == 0) {
        assert_refused_after("chown 65534 $map", "belongs to another user");
    }
}

static void each_runtimes_names_are_tidied(void **state) {
    static const char *const cases[][2] = {
        {"JS:~get size file:///my app/a.mjs:7:3", "get size|/my app/a.mjs|7"},
        {"LazyCompile:*alloc node:buffer:389", "alloc|node:buffer|389"},
        {"JS:^ /srv/a.js:6:23", "(anonymous)|/srv/a.js|6"},
        {"JS:~f /a.js:1:1\nJS:*f /a.js:1:1", "f|/a.js|1"},
        {"Builtin:JSEntry", "Builtin:JSEntry||0"},
        {"long[] a.B$C.<init>(int, java.lang.String)", "a.B$C.<init>||0"},
        {"StubRoutines (1)", "StubRoutines (1)||0"},
        {"instance class A`1<!0> [App] N.B`2[System.Int32,System.__Canon]::Put(!0)[OptimizedTier1]",
         "N.B`2[System.Int32,System.__Canon]::Put||0"},
        {"py::load:/srv/a.py", "py::load:/srv/a.py||0"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        generated_name name = parse_generated_name(cases[i][0]);
        assert_string_equal(text("%s|%s|%u", name.function, name.file, name.line), cases[i][1]);
        free(name.function);
        free(name.file);
    }
}

#define MAP_TEST(name) cmocka_unit_test_setup_teardown(name, begin, end)

int main(void) {
    const struct CMUnitTest tests[] = {
        MAP_TEST(a_name_is_kept_in_the_chunk_with_its_file_and_line),
        MAP_TEST(a_reused_address_has_the_name_that_it_had_at_each_sample),
        MAP_TEST(a_growing_map_adds_few_stacks_and_doubt_is_shown),
        MAP_TEST(a_map_that_comes_later_names_earlier_chunks_too),
        MAP_TEST(a_later_map_does_not_name_code_that_has_been_replaced),
        MAP_TEST(a_map_that_is_written_anew_leaves_both_names),
        MAP_TEST(only_a_regular_file_of_this_user_and_process_is_read),
        TEST(each_runtimes_names_are_tidied),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
