load("//tests:rules.bzl", "CLI", "DIST", "tenure_test")

tenure_test(
    name = "tracer_test",
    tags = ["unsanitized"],
    deps = ["//tests/support:recording"],
)

tenure_test(
    name = "limits_test",
    data = CLI + ["//tests/programs:cramped"],
    tags = ["unsanitized"],
)

tenure_test(
    name = "evidence_test",
    data = DIST + ["//tests/programs:reused"],
    tags = ["unsanitized"],
)

tenure_test(
    name = "early_test",
    data = DIST + [
        "//tests/programs:growing",
        "//tests/programs:interpreter",
    ],
    tags = [
        "exclusive",
        "unsanitized",
    ],
)

tenure_test(
    name = "paths_test",
    data = DIST + [
        "//tests/programs:containers",
        "//tests/programs:shapes",
    ],
    tags = ["unsanitized"],
)

tenure_test(
    name = "valgrind_test",
    data = DIST + [
        "//tests/programs:containers",
        "//tests/programs:shapes",
    ],
    tags = [
        "extra",
        "release",
        "unsanitized",
    ],
)
