#include "adapters/malloc/hooks.h"
#include "tests/support/harness.h"

#define NAME(name, ...) " " #name

static void the_table_lists_exactly_what_the_library_replaces(void **state) {
    assert_string_equal(
        output_of("nm -D --defined-only -j $ROOT/dist/lib/libtenure_preload.so | grep -vi ^tenure "
                  "| sort"),
        output_of("printf '%%s\\n' %s | sort", C_HOOKS(NAME) NEW_FORMS(NAME) DELETE_FORMS(NAME)));
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(the_table_lists_exactly_what_the_library_replaces)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
