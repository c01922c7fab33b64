load("//tests:rules.bzl", "CLI", "DIST", "tenure_test")

tenure_test(
    name = "reader_test",
    data = ["//tests:recordings"],
    deps = [
        "//decoder",
        "//tests/support:recording",
    ],
)

tenure_test(
    name = "limits_test",
    data = CLI,
    deps = [
        "//decoder",
        "//writer",
    ],
)

tenure_test(
    name = "symbols_test",
    data = DIST + [
        "//tests/programs:symbols.c",
        "//tests/programs:twins.c",
    ],
    tags = ["unsanitized"],
)

tenure_test(
    name = "loading_test",
    data = DIST + [
        "//tests/programs:loading",
        "//tests/programs:symbols.c",
    ],
    tags = ["unsanitized"],
)

tenure_test(
    name = "debuginfod_test",
    data = DIST + ["//tests/programs:symbols.c"],
    tags = ["unsanitized"],
)
