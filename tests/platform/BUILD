load("//tests:rules.bzl", "tenure_test")

tenure_test(
    name = "platform_test",
    tags = ["threads"],
    deps = [
        "//platform",
        "//platform:lock.checked",
    ],
)
