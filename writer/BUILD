load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "writer",
    visibility = [
        "//checkpoint:__pkg__",
        "//cli/export:__pkg__",
        "//runtime:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "//format",
    ],
)
