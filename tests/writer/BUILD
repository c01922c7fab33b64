load("//tests:rules.bzl", "DIST", "tenure_test")

tenure_test(
    name = "retention_test",
    deps = ["//tests/support:recording"],
)

tenure_test(
    name = "shared_disk_test",
    data = DIST + [
        "//tests/programs:shapes",
        "//tests/programs:workers",
    ],
    tags = [
        "growth",
        "unsanitized",
    ],
)
