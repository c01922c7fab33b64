load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "run",
    visibility = [
        "//cli:__pkg__",
        "//cli/attach:__pkg__",
    ],
    deps = [
        "//cli/terminal",
        "//options",
        "@tenure_system//:libdw",
    ],
)
