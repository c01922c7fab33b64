load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "holders",
    alwayslink = True,
    visibility = [
        "//checkpoint:__pkg__",
        "//runtime:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//format",
        "//holders/clone",
        "//include:tenure",
    ],
)
