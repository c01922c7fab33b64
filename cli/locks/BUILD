load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "locks",
    visibility = [
        "//cli:__pkg__",
        "//cli/export:__pkg__",
        "//cli/page:__pkg__",
    ],
    deps = ["//cli/view"],
)
