load("//bazel:rules.bzl", "checked_library")

checked_library(
    name = "stacks",
    visibility = [
        "//sampler:__pkg__",
        "//tests:__subpackages__",
    ],
    checked_deps = ["//platform:lock"],
    deps = [
        "//include:tenure",
        "//platform",
    ],
)
