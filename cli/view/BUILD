load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "view",
    visibility = ["//cli:__subpackages__"],
    deps = [
        "//analysis",
        "//cli/terminal",
        "//format",
        "@tenure_system//:jansson",
    ],
)
