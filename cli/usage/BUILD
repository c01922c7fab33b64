load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "usage",
    visibility = [
        "//cli:__pkg__",
        "//cli/page:__pkg__",
    ],
    deps = [
        "//cli/view",
        "//probes/usage:chart",
    ],
)
