load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "sampler",
    alwayslink = True,
    visibility = [
        "//bench:__pkg__",
        "//checkpoint:__pkg__",
        "//core:__pkg__",
        "//holders:__pkg__",
        "//probes:__subpackages__",
        "//runtime:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//options",
        "//stacks",
    ],
)
