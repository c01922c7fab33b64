load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "print",
    visibility = ["//cli:__pkg__"],
    deps = [
        "//cli/terminal",
        "//decoder",
        "@tenure_system//:jansson",
    ],
)
