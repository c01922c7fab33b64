load("//bazel:rules.bzl", "checked_library")

checked_library(
    name = "checkpoint",
    visibility = [
        "//runtime:__pkg__",
        "//tests:__subpackages__",
    ],
    checked_deps = [
        "//holders",
        "//probes/locks",
        "//probes/usage",
    ],
    deps = ["//probes"],
)
