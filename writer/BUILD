load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "writer",
    visibility = [
        "//cli/export:__pkg__",
        "//probes:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "//format",
    ],
)
