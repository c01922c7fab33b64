load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "attach",
    visibility = ["//cli:__pkg__"],
    deps = [
        "//cli/dump",
        "//cli/run",
        "//cli/terminal",
        "//format",
        "//platform/tracing",
        "@tenure_system//:libdw",
    ],
)
