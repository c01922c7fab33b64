load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "run",
    visibility = ["//cli:__pkg__"],
    deps = [
        "//cli/terminal",
        "@tenure_system//:libdw",
    ],
)
