load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "stacks",
    visibility = [
        "//checkpoint:__pkg__",
        "//probes:__subpackages__",
        "//runtime:__pkg__",
        "//sampler:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//include:tenure",
        "//platform",
    ],
)
