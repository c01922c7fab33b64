load("//bazel:rules.bzl", "checked_library")

checked_library(
    name = "locks",
    visibility = [
        "//checkpoint:__pkg__",
        "//tests:__subpackages__",
    ],
    checked_deps = ["//core"],
    deps = ["//writer"],
    alwayslink = True,
)
