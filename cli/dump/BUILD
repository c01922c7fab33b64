load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "dump",
    visibility = [
        "//cli:__pkg__",
        "//cli/attach:__pkg__",
    ],
    deps = [
        "//base/offline",
        "//format",
    ],
)
