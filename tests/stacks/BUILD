load("//tests:rules.bzl", "tenure_test")

tenure_test(
    name = "unwinder_test",
    tags = ["unsanitized"],
    deps = ["//stacks"],
)

tenure_test(
    name = "language_test",
    deps = ["//tests/support:recording"],
)

tenure_test(
    name = "generated_test",
    deps = [
        "//decoder",
        "//tests/support:recording",
    ],
)
