load("//tests:rules.bzl", "DIST", "tenure_test")

tenure_test(
    name = "usage_test",
    tags = ["threads"],
    deps = ["//tests/support:recording"],
)

tenure_test(
    name = "waits_test",
    tags = ["threads"],
    deps = ["//tests/support:recording"],
)

tenure_test(
    name = "locks_test",
    data = DIST + [
        "//tests/programs:footprints",
        "//tests/programs:shared_helper",
    ],
    tags = ["unsanitized"],
)
