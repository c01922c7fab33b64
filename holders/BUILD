load("//bazel:rules.bzl", "checked_library")

checked_library(
    name = "holders",
    visibility = [
        "//checkpoint:__pkg__",
        "//tests:__subpackages__",
    ],
    checked_deps = ["//core"],
    deps = [
        "//format",
        "//holders/clone",
    ],
    alwayslink = True,
)
