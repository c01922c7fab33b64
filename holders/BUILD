load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "holders",
    visibility = [
        "//checkpoint:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//core",
        "//format",
        "//holders/clone",
    ],
    alwayslink = True,
)
