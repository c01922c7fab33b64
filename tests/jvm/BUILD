load("//tests:rules.bzl", "tenure_test")

RECORDINGS = [
    "//tests:recordings/jdk17-multi.jfr",
    "//tests:recordings/jdk25-exited.jfr",
]

tenure_test(
    name = "commands_test",
    data = RECORDINGS + ["//tests:recordings/format-1.jfr"],
)

tenure_test(
    name = "damage_test",
    data = RECORDINGS,
    deps = [
        "//decoder",
        "//writer",
    ],
)

tenure_test(
    name = "jdk_test",
    data = RECORDINGS + [
        "Leak.java",
        "leak.jfc",
    ],
    tags = ["extra"],
)
