load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "locks",
    visibility = [
        "//checkpoint:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//core",
        "//writer",
    ],
    alwayslink = True,
)
