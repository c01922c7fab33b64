load("//tests:rules.bzl", "tenure_test")

tenure_test(
    name = "retention_test",
    deps = ["//tests/support:recording"],
)
