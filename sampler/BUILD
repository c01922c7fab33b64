load("//bazel:rules.bzl", "checked_library")

checked_library(
    name = "sampler",
    visibility = [
        "//bench:__pkg__",
        "//core:__pkg__",
        "//tests:__subpackages__",
    ],
    checked_deps = ["//stacks"],
    deps = ["//options"],
    alwayslink = True,
)
