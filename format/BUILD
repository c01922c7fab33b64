load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "format",
    visibility = [
        "//analysis:__pkg__",
        "//cli:__subpackages__",
        "//decoder:__pkg__",
        "//holders:__pkg__",
        "//tests:__subpackages__",
        "//writer:__pkg__",
    ],
    deps = [
        "//include:tenure",
        "//platform",
    ],
)
