load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "probes",
    visibility = [
        "//checkpoint:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//allocators:arena_shape",
        "//platform",
    ],
)
