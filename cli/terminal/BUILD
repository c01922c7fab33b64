load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "terminal",
    visibility = ["//cli:__subpackages__"],
    deps = [
        "//base/offline",
        "//options",
        "//platform",
    ],
)
