load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "sampler",
    visibility = [
        "//bench:__pkg__",
        "//core:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//options",
        "//stacks",
    ],
    alwayslink = True,
)
