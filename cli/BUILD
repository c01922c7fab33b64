load("//bazel:rules.bzl", "tenure_program")

tenure_program(
    name = "tenure",
    srcs = glob([
        "*.c",
        "*.h",
    ]),
    visibility = [
        "//:__pkg__",
        "//packaging:__pkg__",
    ],
    deps = [
        "//cli/export",
        "//cli/page",
        "//cli/print",
        "//cli/probes",
        "//cli/report",
        "//cli/run",
        "//cli/top",
        "//format",
    ],
)
