load("//tests:rules.bzl", "CLI", "tenure_test")

RECORDINGS = [
    "//tests:recordings/jdk17-multi.jfr",
    "//tests:recordings/jdk25-exited.jfr",
]

tenure_test(
    name = "commands_test",
    data = CLI + RECORDINGS + ["//tests:recordings/format-1.jfr"],
)

tenure_test(
    name = "damage_test",
    data = CLI + RECORDINGS,
    deps = [
        "//decoder",
        "//writer",
    ],
)

tenure_test(
    name = "jdk_test",
    data = CLI + RECORDINGS + [
        "Leak.java",
        "leak.jfc",
    ],
    tags = [
        "extra",
        "sanitized-for-release",
    ],
)
