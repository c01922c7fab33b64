load("//tests:rules.bzl", "tenure_test")

tenure_test(
    name = "grouping_test",
    deps = ["//tests/support:simulated_run"],
)

tenure_test(
    name = "verdict_test",
    deps = ["//tests/support:simulated_run"],
)
