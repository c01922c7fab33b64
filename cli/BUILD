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
        "//tests:__subpackages__",
    ],
    deps = [
        "//cli/attach",
        "//cli/dump",
        "//cli/export",
        "//cli/locks",
        "//cli/page",
        "//cli/print",
        "//cli/report",
        "//cli/run",
        "//cli/top",
        "//cli/usage",
        "//format",
        "//writer",
    ],
)
