load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "options",
    visibility = [
        "//cli:__subpackages__",
        "//sampler:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//include:tenure",
        "//platform:os",
    ],
)
