load("//tests:rules.bzl", "DIST", "tenure_test", "test_program")

tenure_test(
    name = "grouping_test",
    tags = ["sanitized-for-release"],
    deps = ["//tests/support:simulated_run"],
)

tenure_test(
    name = "verdict_test",
    tags = ["sanitized-for-release"],
    deps = ["//tests/support:simulated_run"],
)

test_program(
    name = "situations",
    src = "situations.cc",
    visibility = ["//tests/page:__pkg__"],
)

tenure_test(
    name = "findings_test",
    data = DIST + [":situations"],
    tags = [
        "growth",
        "unsanitized",
    ],
)
