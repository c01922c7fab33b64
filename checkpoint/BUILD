load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "checkpoint",
    visibility = [
        "//runtime:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//holders",
        "//probes",
        "//probes/locks",
        "//probes/usage",
    ],
)
