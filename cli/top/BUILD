load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "top",
    visibility = ["//cli:__pkg__"],
    deps = ["//cli/view"],
)
