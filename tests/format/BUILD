load("//tests:rules.bzl", "DIST", "INSTALL", "tenure_test")

tenure_test(
    name = "format_versions_test",
    data = INSTALL + [
        "//tests:recordings",
        "//tests/programs:every_event.c",
    ],
    tags = ["unsanitized"],
)

tenure_test(
    name = "jfr_test",
    data = DIST + [
        "//tests/programs:call_first.so",
        "//tests/programs:shapes",
    ],
    tags = [
        "extra",
        "unsanitized",
    ],
    deps = ["//tests/support:recording"],
)
