load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "writer",
    visibility = [
        "//cli:__subpackages__",
        "//probes:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "//format",
    ],
)
