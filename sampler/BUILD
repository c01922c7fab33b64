load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "sampler",
    visibility = [
        "//bench:__pkg__",
        "//checkpoint:__pkg__",
        "//runtime:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "//include:tenure",
        "//stacks",
    ],
)
