load("//tests:rules.bzl", "tenure_test")

tenure_test(
    name = "platform_test",
    tags = ["threads"],
    deps = [
        "//platform",
        "//platform:lock.checked",
    ],
)

tenure_test(
    name = "layers_test",
    data = ["//:scripts/check-layers"],
    tags = ["unsanitized"],
)
