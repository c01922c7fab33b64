#include <math.h>

#include "base/arena.h"
#include "base/chance.h"
#include "base/offline/memory.h"
#include "base/offline/text.h"
#include "tests/support/harness.h"

static void the_exponential_functions_agree_with_libm(void **state) {
    for (int step = 0; step < 3200; step++) {
        double x = 1e-12 * pow(1.01, step);
        double p = -expm1(-x);
        assert_near(exponential_cdf(x), p, 1e-12);
        if (p < 1) {
            assert_near(exponential_quantile(p), -log1p(-p), 1e-12);
        }
    }
}

static void arena_blocks_are_zeroed_and_never_overlap(void **state) {
    enum { BLOCKS = 500 };
    arena memory = {.limit = 256 << 20};
    unsigned char *blocks[BLOCKS] = {0};
    size_t sizes[BLOCKS] = {0};
    uint64_t random = 1;
    for (int turn = 0; turn < 20000; turn++) {
        size_t i = random_next(&random) % BLOCKS;
        if (blocks[i]) {
            assert_int_equal(blocks[i][0], (uint8_t)i);
            assert_int_equal(blocks[i][sizes[i] - 1], (uint8_t)i);
            arena_free(&memory, blocks[i], sizes[i]);
        }
        sizes[i] = 1 + (random_next(&random) % 100000 >> turn % 14);
        blocks[i] = arena_allocate(&memory, sizes[i]);
        assert_int_equal((uintptr_t)blocks[i] % 16, 0);
        assert_int_equal(blocks[i][0] | blocks[i][sizes[i] - 1], 0);
        memset(blocks[i], (int)i, sizes[i]);
    }
    arena_clear(&memory);
}

static void an_arena_stops_at_its_limit_and_reuses_what_is_freed(void **state) {
    arena memory = {.limit = 1 << 20};
    void *last = NULL;
    for (void *block; (block = arena_allocate(&memory, 1000));) {
        last = block;
    }
    assert_between((double)memory.used, 0.95 * (1 << 20), 1 << 20);
    arena_free(&memory, last, 1000);
    assert_ptr_equal(arena_allocate(&memory, 1000), last);
    arena_clear(&memory);
}

static bool is_less(const void *a, const void *b) {
    return *(const uint64_t *)a < *(const uint64_t *)b;
}

static void arrays_of_any_length_sort(void **state) {
    arena memory = {.limit = 1 << 20};
    uint64_t random = 2;
    for (size_t length = 0; length < 100; length++) {
        arena_array numbers = ARENA_ARRAY(&memory, uint64_t);
        uint64_t sum = 0;
        for (size_t i = 0; i < length; i++) {
            uint64_t number = random_next(&random) % 50;
            sum += number;
            assert_true(arena_array_append(&numbers, &number));
        }
        arena_array_sort(&numbers, is_less);
        const uint64_t *sorted = numbers.items;
        for (size_t i = 0; i < length; i++) {
            assert_true(i == 0 || sorted[i - 1] <= sorted[i]);
            sum -= sorted[i];
        }
        assert_int_equal(sum, 0);
        arena_array_free(&numbers);
    }
    arena_clear(&memory);
}

static void invalid_utf8_is_replaced(void **state) {
    static const char *const cases[][2] = {
        {"caf\xc3\xa9 \xf0\x9f\x8d\xb0", "caf\xc3\xa9 \xf0\x9f\x8d\xb0"},
        {"caf\xe9", "caf\xef\xbf\xbd"},
        {"\xed\xa0\x80", "\xef\xbf\xbd\xef\xbf\xbd\xef\xbf\xbd"},
        {"\xf4\x90\x80\x80!", "\xef\xbf\xbd\xef\xbf\xbd\xef\xbf\xbd\xef\xbf\xbd!"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        char *valid = valid_utf8(cases[i][0]);
        assert_string_equal(valid, cases[i][1]);
        free(valid);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_exponential_functions_agree_with_libm),
        cmocka_unit_test(arena_blocks_are_zeroed_and_never_overlap),
        cmocka_unit_test(an_arena_stops_at_its_limit_and_reuses_what_is_freed),
        cmocka_unit_test(arrays_of_any_length_sort),
        cmocka_unit_test(invalid_utf8_is_replaced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
