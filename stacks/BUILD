load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "stacks",
    visibility = [
        "//sampler:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//include:tenure",
        "//platform",
    ],
)
