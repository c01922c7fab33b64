load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "checkpoint",
    visibility = [
        "//runtime:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "//format",
        "//holders",
        "//probes",
        "//probes/locks",
        "//probes/usage",
        "//sampler",
        "//stacks",
        "//writer",
    ],
)
