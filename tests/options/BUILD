load("//tests:rules.bzl", "CLI", "tenure_test")

tenure_test(
    name = "settings_test",
    data = CLI,
    deps = ["//options"],
)
