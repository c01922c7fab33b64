/* Replays what the fuzzer has found worth keeping. scripts/fuzz adds to it. */
#include <glob.h>
#include <stdio.h>

#include "tests/fuzz/read_everything.h"
#include "tests/support/harness.h"

static void the_corpus_is_read_without_harm(void **state) {
    static uint8_t bytes[1 << 20];
    output_of("tar -xf $ROOT/tests/fuzz/corpus.tar.xz");
    glob_t inputs;
    assert_int_equal(glob("corpus/*", 0, NULL, &inputs), 0);
    for (size_t i = 0; i < inputs.gl_pathc; i++) {
        FILE *file = fopen(inputs.gl_pathv[i], "rb");
        LLVMFuzzerTestOneInput(bytes, fread(bytes, 1, sizeof bytes, file));
        fclose(file);
    }
    assert_true(chunks_read > inputs.gl_pathc / 10);
    globfree(&inputs);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_corpus_is_read_without_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
