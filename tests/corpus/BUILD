load("//tests:rules.bzl", "DIST", "tenure_test")

tenure_test(
    name = "corpus_test",
    data = DIST + ["//tests/support:driven_clock.so"] + glob([
        "*.py",
        "corpus.*",
        "development/*",
    ]),
    tags = [
        "extra",
        "unsanitized",
    ],
)
